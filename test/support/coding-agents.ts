import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readdir, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { repository, test } from "./places.ts";
import { AGENTS_INSTALL, hasAgents } from "./programs.ts";
import { sandboxTest } from "./sandbox.ts";
import { MODEL_KEY, use } from "./scripted-model.ts";
import { startWorld } from "./world.ts";

export const bin = (name) => join(AGENTS_INSTALL, ".bin", name);

export const agentTest = hasAgents ? sandboxTest : test.skip;

/** Codex refuses a home under the temporary folder. The state folder is inside it, as it is by default. */
function freshHome() {
  const homes = join(AGENTS_INSTALL, ".homes");
  mkdirSync(homes, { recursive: true });
  const home = mkdtempSync(join(homes, "home-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  mkdirSync(join(home, ".codex"));
  return home;
}

const codexConfig = (url) => `
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
features = { plugins = false, apps = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

const openCodeConfig = (url) => ({
  model: "scripted/one",
  enabled_providers: ["scripted"],
  provider: {
    scripted: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: MODEL_KEY },
      models: { one: { cost: { input: 1000, output: 10_000 }, limit: { context: 100_000, output: 4000 } }, two: {} },
    },
  },
});

/** Points the pinned CLIs, with a fresh HOME and a dummy key, at the scripted model, and turns off their other traffic. */
export function agentEnvironment({ url }) {
  const HOME = freshHome();
  writeFileSync(join(HOME, ".codex/config.toml"), codexConfig(url));
  const off = [
    ...[
      "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
      "DISABLE_AUTOUPDATER",
      "DISABLE_TELEMETRY",
      "DISABLE_ERROR_REPORTING",
    ],
    ...["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE", "EXTERNAL_SKILLS"].map(
      (name) => `OPENCODE_DISABLE_${name}`,
    ),
  ];
  return {
    HOME,
    TROUPE_HOME: join(HOME, ".local/share/troupe"),
    TROUPE_CLAUDE_BIN: bin("claude"),
    TROUPE_CODEX_BIN: bin("codex"),
    TROUPE_ACP_COMMAND: `${bin("opencode").replaceAll(" ", "\\ ")} acp --pure`,
    TROUPE_CLI_ENV: "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENCODE_CONFIG_CONTENT npm_config_offline",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(openCodeConfig(url)),
    npm_config_offline: "true",
    ...Object.fromEntries(off.map((name) => [name, "1"])),
  };
}

/** Codex's default model is offered the shell and the editor only from inside a script. */
const inScript = (tool, input) => use("functions__exec", `text(await tools.${tool}(${JSON.stringify(input)}))`);

/** Each CLI's own names for the same scripted steps. */
export const dialects = {
  "claude-code": {
    team: (tool, input) => use(`mcp__team__${tool}`, input),
    shell: (command) => use("Bash", { command }),
    read: (file_path) => use("Read", { file_path }),
    write: (file_path, content) => use("Write", { file_path, content }),
    conversations: ".claude/projects/**/*.jsonl",
  },
  codex: {
    team: (tool, input) => use(`mcp__team__${tool}`, input),
    shell: (cmd, more) => inScript("exec_command", { cmd, ...more }),
    read: (path) => inScript("exec_command", { cmd: `cat '${path}'` }),
    write: (path, content) =>
      inScript("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd()}\n*** End Patch`),
    conversations: ".codex/{sessions/**,*.sqlite*}",
  },
  acp: {
    team: (tool, input) => use(`team_${tool}`, input),
    shell: (command) => use("bash", { command, description: "Run it" }),
    read: (filePath) => use("read", { filePath }),
    write: (filePath, content) => use("write", { filePath, content }),
    conversations: ".local/share/opencode/*.db*",
  },
};

/** Each command in a turn's journal, with what became of it. */
export const outcomesOf = ({ steps }) =>
  steps.filter(({ kind }) => kind === "tool").map(({ input, outcome }) => [input.command, outcome]);

/** The command lines of the processes that are working in a folder. */
export async function processesIn(path) {
  const look = async (pid) =>
    (await readlink(`/proc/${pid}/cwd`)) === path ? readFile(`/proc/${pid}/cmdline`, "utf8") : "";
  return (await Promise.all((await readdir("/proc")).map((pid) => look(pid).catch(() => "")))).join("");
}

/** A world whose team, with its one member ann, runs on a coding CLI. */
export async function agentWorld(backend, { files, workspace = repository(files), permission, env, script = [] } = {}) {
  const world = await startWorld({
    env: (model) => ({ ...agentEnvironment(model), ...env }),
    team: { workspace, backend, permission },
    script: { ann: script },
  });
  async function approveWaiting() {
    for (const { id } of await world.approvals()) await world.call("approval_decide", { id, verdict: "approve" });
  }
  return Object.assign(world, {
    workspace,
    processes: () => processesIn(workspace),
    approveAll: () => void world.until(approveWaiting).catch(() => {}),
  });
}
