import ms from "ms";
import { z } from "zod";
import { COMMAND_TOOL } from "../../domain/approvals/gate.ts";
import { unpack } from "../../store/json.ts";
import { hasSandbox } from "../processes/sandbox.ts";
import { runShell } from "../processes/shell.ts";
import { isAllowedCommand } from "./allowed-commands.ts";
import type { Workspace } from "./confine.ts";
import { defineTool, RESULT_CHARACTERS } from "./tool.ts";

const UNCONFINED = "There is no sandbox on this machine. The command can reach everything that you can.";
const ONLINE = "The command can reach the network.";

export const runCommand = defineTool({
  name: COMMAND_TOOL,
  description: "Run a shell command in the workspace, sandboxed. It may wait for the operator's approval.",
  input: z.object({
    command: z.string().trim().min(1).max(20_000),
    network: z.boolean().default(false).describe("Ask for network access."),
  }),
  async run({ turn, root, home }: Workspace, { command, network }) {
    const { profile } = turn.opening;
    const { settings, clock } = turn.runtime;
    if (network || !profile || !isAllowedCommand(unpack(profile.allowed_commands), command)) {
      const warning = !(await hasSandbox(settings.env)) ? UNCONFINED : network ? ONLINE : undefined;
      const action = { tool: COMMAND_TOOL, input: { command, network }, preview: command, warning };
      await turn.clear(action, `run${network ? ", with network access" : ""}: ${command}`);
    }

    const { output, exitCode, timedOut } = await runShell(command, {
      confinement: { root, home, network },
      env: settings.env,
      signal: turn.signal,
      deadline: { clock, at: clock.now() + settings.commandTimeout },
      keep: RESULT_CHARACTERS,
    });
    const ending = timedOut
      ? `Stopped after ${ms(settings.commandTimeout, { long: true })}.`
      : `Exit code ${exitCode}.`;
    return `${ending}\n${output}`.trimEnd();
  },
});
