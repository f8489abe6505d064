import ms from "ms";
import { z } from "zod";
import { isAllowedCommand } from "../../core/command-patterns.ts";
import { COMMAND_TOOL } from "../../domain/approvals/gate.ts";
import { unpack } from "../../store/columns.ts";
import { runShell } from "../../workspace/commands/shell.ts";
import { hasSandbox, shellWord } from "../../workspace/sandbox/sandbox.ts";
import type { Turn } from "../turn.ts";
import type { Workspace } from "./confine.ts";
import { confine } from "./confine.ts";
import { defineTool, RESULT_CHARACTERS } from "./tool.ts";

export const UNCONFINED = "There is no sandbox on this machine. The command can reach everything that you can.";
const ONLINE = "The command can reach the network.";

interface Command {
  command: string;
  network: boolean;
}

/** Returns once the member may run the command: by its profile, by a grant, or by the operator's verdict. */
export async function clearCommand(turn: Turn, input: Command, warning: string | undefined, signal: AbortSignal) {
  const { command, network } = input;
  const { profile } = turn.opening;
  if (!network && profile && isAllowedCommand(unpack(profile.allowed_commands), command)) return;
  const action = { tool: COMMAND_TOOL, input: { command, network }, preview: command, warning };
  await turn.clear(action, `run${network ? ", with network access" : ""}: ${command}`, signal);
}

export async function clearAndRun({ turn, root, home }: Workspace, input: Command, signal: AbortSignal) {
  const { settings, clock } = turn.runtime;
  const { command, network } = input;
  await clearCommand(
    turn,
    input,
    !(await hasSandbox(settings.env)) ? UNCONFINED : network ? ONLINE : undefined,
    signal,
  );
  const { output, exitCode, timedOut } = await runShell(command, {
    confinement: { root, home, network },
    env: settings.env,
    signal,
    deadline: { clock, at: clock.now() + settings.commandTimeout },
    keep: RESULT_CHARACTERS,
  });
  const ending = timedOut ? `Stopped after ${ms(settings.commandTimeout, { long: true })}.` : `Exit code ${exitCode}.`;
  return `${ending}\n${output}`.trimEnd();
}

export const runCommand = defineTool({
  name: COMMAND_TOOL,
  description: "Run a shell command in the workspace, sandboxed. It may wait for the operator's approval.",
  input: z.object({
    command: z.string().trim().min(1).max(20_000),
    network: z.boolean().default(false).describe("Ask for network access."),
  }),
  run: clearAndRun,
});

/** A command as the operator must see it, when a CLI would run it somewhere other than the workspace's root. */
export function commandIn(place: Workspace, folder: string, command: string): string {
  const real = confine(place, folder, "read");
  return real === place.root ? command : `cd ${shellWord(real)} && ${command}`;
}
