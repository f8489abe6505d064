import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf } from "../../../core/errors.ts";
import type { Environment } from "../../../core/home.ts";
import { withoutBom } from "../../../core/line-endings.ts";
import { shellWord } from "../../../core/shell-words.ts";
import { userHome } from "../../../workspace/sandbox/protected-paths.ts";
import { failure } from "../../turns/early-end.ts";

// `--restricted` drops the user's settings along with the repository's. These are the ones that say how to sign in and which
// model to use. Nothing here can widen what a member may do, as permissions, hooks and most variables could.

const PLAIN = /^(model|modelOverrides|effortLevel|alwaysThinkingEnabled|forceLogin(Method|OrgUUID))$/;
const HELPERS = /^(apiKeyHelper|awsAuthRefresh|awsCredentialExport|gcpAuthRefresh)$/;
const VARIABLES = new RegExp(
  `^(${[
    "ANTHROPIC_\\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)|SKIP_\\w+_AUTH|API_KEY_HELPER_TTL_MS)",
    "AWS_\\w+|AZURE_\\w+|CLOUD_ML_REGION|VERTEX_REGION_\\w+|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)",
    "HTTPS?_PROXY|NODE_EXTRA_CA_CERTS|CLAUDE_CODE_CLIENT_\\w+|API_TIMEOUT_MS",
    "MAX_THINKING_TOKENS|CLAUDE_CODE_(MAX_OUTPUT_TOKENS|EFFORT_LEVEL|DISABLE_EXPERIMENTAL_BETAS)",
  ].join("|")})$`,
);

const named = (fields: unknown, names: RegExp) => Object.entries(Object(fields)).filter(([name]) => names.test(name));

export async function loginSettings(env: Environment): Promise<object> {
  const home = userHome(env);
  const file = join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json");
  let settings: unknown;
  try {
    settings = JSON.parse(withoutBom(await readFile(file, "utf8")).trim() || "{}");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return {};
    // The parser's own message would quote the file, which may hold a key.
    throw failure(
      "setup",
      `Claude Code's ${file} cannot be read: ${codeOf(error) ? messageOf(error) : "it is not valid JSON"}.`,
    );
  }
  // A helper runs outside the sandbox. Started in the workspace, it could load code that a member has written.
  const helpers = named(settings, HELPERS).map(([name, command]) => [name, `cd ${shellWord(home)} && ${command}`]);
  // The team's tools are on this machine, whatever proxy the model is behind.
  const exceptions = named(Object(settings).env, /^NO_PROXY$/i).flatMap(([, list]) =>
    ["NO_PROXY", "no_proxy"].map((name) => [name, `${list},127.0.0.1,localhost,::1`]),
  );
  return Object.fromEntries([
    ...named(settings, PLAIN),
    ...helpers,
    ["env", Object.fromEntries([...named(Object(settings).env, VARIABLES), ...exceptions])],
  ]);
}
