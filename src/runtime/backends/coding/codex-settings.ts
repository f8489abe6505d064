import { existsSync } from "node:fs";
import { join } from "node:path";
import { SECOND } from "../../../core/clock.ts";
import { hostPathsIn, secretPaths } from "../../../workspace/sandbox/protected-paths.ts";
import { guardShell } from "./codex-commands.ts";
import type { CliRun } from "./coding-agent.ts";
import { SERVER, TOOL_TIMEOUT_MS } from "./turn-tool-server.ts";

export const PERMISSIONS = "troupe";

/** These act outside the sandbox or the journal, outlive the turn, or hide an outage from the host. */
const DISABLED_FEATURES = [
  "apps",
  "plugins",
  "hooks",
  "multi_agent",
  "goals",
  "computer_use",
  "browser_use",
  "daemon_auto_start",
  "shell_snapshot",
  "image_generation",
  "skill_mcp_dependency_install",
  "unbounded_connection_retries",
];

/** Sent over standard input on every turn, so nothing is in its arguments, its environment or the user's configuration. */
export async function threadSettings(run: CliRun, ownServers: string[]) {
  const { turn, place, canEdit, model } = run;
  const { settings } = turn.runtime;
  const { env } = settings;
  const { url, token } = run.serveTools();
  // Its sandbox starts a helper that it keeps under ~/.codex, so only the login there is closed.
  const login = join(env.CODEX_HOME ?? join(env.HOME ?? "", ".codex"), "auth.json");
  const closed = [...secretPaths(settings).filter((path) => !path.endsWith(".codex")), login];
  const set = await guardShell(run);
  const filesystem = {
    ":root": "read",
    [set.TMPDIR]: "write",
    ...(canEdit && { ":workspace_roots": { ".": "write", ".git": "read" } }),
    ...Object.fromEntries(
      hostPathsIn(settings, place.root)
        .filter(existsSync)
        .map((path) => [path, "read"]),
    ),
    ...Object.fromEntries(closed.map((path) => [path, "deny"])),
  };
  return {
    cwd: place.root,
    model: model?.replace(/^openai\//, ""),
    developerInstructions: run.instructions,
    approvalPolicy: "untrusted",
    approvalsReviewer: "user",
    permissions: PERMISSIONS,
    config: {
      permissions: { [PERMISSIONS]: { filesystem } },
      // A trusted repository's own rules and settings could widen the sandbox.
      projects: { [place.root]: { trust_level: "untrusted" } },
      shell_environment_policy: { inherit: "core", set: { ...set, PATH: env.PATH ?? "" } },
      web_search: "disabled",
      agents: { enabled: false },
      features: Object.fromEntries(DISABLED_FEATURES.map((name) => [name, false])),
      mcp_servers: {
        ...Object.fromEntries(ownServers.map((name) => [name, { enabled: false }])),
        [SERVER]: {
          url,
          http_headers: { Authorization: `Bearer ${token}` },
          enabled: true,
          required: true,
          default_tools_approval_mode: "approve",
          tool_timeout_sec: Math.floor(TOOL_TIMEOUT_MS / SECOND),
          // Called from a script, as the default model would, a tool yields after 30 seconds and an ask would not block.
          omit_tools_from: ["deferred", "code_mode"],
        },
      },
    },
  };
}
