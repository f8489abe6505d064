import { parseCommandString } from "execa";
import { commandSettingsOf } from "../../../domain/teams/command-settings.ts";
import { teamVariables } from "../../../workspace/commands/environment.ts";
import type { Argv } from "../../../workspace/processes/tether.ts";
import { fenced } from "../../../workspace/sandbox/agent-fence.ts";
import { placeOf } from "../../turns/seat.ts";
import { cliEnvironment, startCli } from "./cli-process.ts";
import type { CliRun } from "./coding-agent.ts";
import { geminiLaunch, isGemini } from "./gemini.ts";
import { SERVER, TOOL_TIMEOUT_MS } from "./turn-tool-server.ts";

/** OpenCode asks for nothing unless told to, and a repository's own config could undo that. Other agents ignore this. */
function openCodeSettings({ turn, canEdit }: CliRun): Record<string, string> {
  const own = JSON.parse(cliEnvironment(turn.runtime.settings).OPENCODE_CONFIG_CONTENT ?? "{}");
  const permission = {
    "*": "ask",
    [`${SERVER}_*`]: "allow",
    todowrite: "allow",
    ...Object.fromEntries(["read", "bash", "webfetch", "external_directory"].map((name) => [name, "ask"])),
    edit: canEdit ? "ask" : "deny",
    task: "deny",
    question: "deny",
  };
  const experimental = { ...own.experimental, mcp_timeout: TOOL_TIMEOUT_MS, continue_loop_on_deny: true };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      ...own,
      permission,
      agent: { build: { permission } },
      default_agent: "build",
      experimental,
      share: "disabled",
      snapshot: false,
      lsp: false,
      formatter: false,
    }),
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  };
}

export const agentCommand = ({ turn }: CliRun) =>
  parseCommandString(turn.input.profile?.agent_command ?? turn.runtime.settings.acpCommand) as Argv;

/** Nothing obliges an ACP agent to ask before it acts, so the whole of it runs in the sandbox where there is one. */
export async function launchAgent(run: CliRun) {
  const { turn, place, canEdit, scratch } = run;
  const { settings } = turn.runtime;
  const own = teamVariables(commandSettingsOf(turn.input.team).env, settings.env);
  const where = turn.input.member.workspace
    ? placeOf(turn.input, turn.runtime.settings)
    : { cwd: place.root, root: place.root, ownsGit: false, borrows: [] };
  const command = agentCommand(run);
  const gemini = isGemini(command) ? await geminiLaunch(settings, where) : undefined;
  const variables = { ...cliEnvironment(settings), CI: "1", ...own, ...openCodeSettings(run), ...gemini?.variables };
  const { argv, env } = await fenced(settings, command, variables, {
    ...where,
    hidden: gemini?.hidden ?? [],
    isReadOnly: !canEdit,
    temporary: scratch,
  });
  return startCli(run, argv, env);
}
