// A service does not inherit the user's shell. Its settings and keys are saved in the state folder, which only the user can
// read and which is closed to members, and the host loads them itself.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pick } from "../../core/environment.ts";
import { codeOf, Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { homeOf, makeHome } from "../../core/home.ts";
import { absolutePaths } from "./background.ts";

/** The host's own settings, its providers', proxies, tracing, and what coding CLIs sign in with. */
const FOR_THE_HOST =
  /^(TROUPE_(?!URL$)\w+|(ANTHROPIC|OPENAI|GEMINI|GOOGLE|OLLAMA|AWS|AZURE|OTEL|CLAUDE|CODEX|OPENCODE)_\w+|(HTTPS?|ALL|NO)_PROXY|GNUPGHOME|XDG_DATA_HOME)$/i;

export const savedEnvironmentFile = (env: Environment) => join(homeOf(env), "service-environment.json");

/** Returns the names that were saved. `extra` names more, such as those that teams pass on to commands. */
export function saveEnvironment(env: Environment, extra: string[]): string[] {
  const named = [...extra, ...(env.TROUPE_CLI_ENV?.match(/[^\s,]+/g) ?? [])].filter((name) => env[name] !== undefined);
  const saved = {
    ...pick(env, FOR_THE_HOST),
    ...Object.fromEntries(named.map((name) => [name, env[name]])),
    ...absolutePaths(env),
  };
  makeHome(homeOf(env));
  // A file that is there already would keep its mode.
  rmSync(savedEnvironmentFile(env), { force: true });
  writeFileSync(savedEnvironmentFile(env), JSON.stringify(saved, null, 2), { mode: 0o600, flag: "wx" });
  return Object.keys(saved).sort();
}

export function loadEnvironment(file: string): Environment {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    // A parser's message would quote the file.
    throw new Refusal(
      "invalid",
      `Cannot read ${file} (${codeOf(error) ?? "it is not JSON"}). Run troupe service install again.`,
    );
  }
}
