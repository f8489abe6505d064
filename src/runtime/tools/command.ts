import { setTimeout } from "node:timers/promises";
import ms from "ms";
import { z } from "zod";
import { SECOND, withTimeout } from "../../core/clock.ts";
import { isAllowedCommand } from "../../core/command-patterns.ts";
import { Refusal } from "../../core/errors.ts";
import { shellWord } from "../../core/shell-words.ts";
import { clipMiddle } from "../../core/text.ts";
import { COMMAND_TOOL } from "../../domain/approvals/inbox.ts";
import { runTeamCommand, shellCommandFor } from "../../domain/tasks/commands/team-commands.ts";
import { repositoryOf } from "../../domain/tasks/graphs/graph-repository.ts";
import { checkoutAt } from "../../domain/tasks/graphs/worktree-names.ts";
import { grantedPatterns } from "../../domain/turns/action-gate.ts";
import { hasSandbox } from "../../workspace/sandbox/sandbox.ts";
import { placeOf } from "../turns/seat.ts";
import type { Turn } from "../turns/turn.ts";
import { standingAllowances } from "./command-rules.ts";
import { defineTool, RESULT_CHARACTERS } from "./tool.ts";
import type { Workspace } from "./workspace-paths.ts";
import { confine } from "./workspace-paths.ts";

export const UNCONFINED = "There is no sandbox on this machine. The command can reach everything that you can.";
const ONLINE = "The command can reach the network.";

/** A coding CLI cuts a longer result again, by its own rules. */
const CLI_CHARACTERS = 28_000;

export interface Command {
  command: string;
  /** It asks for more than the team's network list. */
  network: boolean;
  /** Where a coding CLI wants it run, if not at the top of the workspace. It must be a real path inside. */
  folder?: string;
}

/** A command as the operator must see it. */
const asShown = ({ root }: Workspace, { command, folder = root }: Command) =>
  folder === root ? command : `cd ${shellWord(folder)} && ${command}`;

/** Whether the owner has said beforehand that the member may run it. */
async function isAllowed(workspace: Workspace, input: Command): Promise<boolean> {
  const { turn } = workspace;
  const { patterns, checks } = standingAllowances(turn.input);
  const granted = await turn.change((context) => grantedPatterns(context, turn.actor.name));
  return [input.command, asShown(workspace, input)].some((it) =>
    isAllowedCommand(it, [...patterns, ...granted], checks),
  );
}

/** Returns once the member may run the command: by a pattern, by a grant, or by the operator's verdict. */
export async function approveCommand(
  workspace: Workspace,
  input: Command,
  warning: string | undefined,
  signal: AbortSignal,
) {
  const { network } = input;
  if (!network && (await isAllowed(workspace, input))) return;
  const command = asShown(workspace, input);
  const action = { tool: COMMAND_TOOL, input: { command, network }, preview: command, warning };
  const doing = `run${network ? ", with network access" : ""}: ${command}`;
  await workspace.turn.requireApproval(action, doing, signal, workspace.step);
}

function taskCheckout({ runtime, input: { attemptContext } }: Turn) {
  if (!attemptContext?.attempt.worktree) return undefined;
  return checkoutAt(
    repositoryOf(runtime, attemptContext.graph),
    attemptContext.attempt.worktree,
    attemptContext.attempt.branch,
  );
}

/** Runs a command that needs no more approval. With `isReadOnly` it cannot change the workspace. */
export async function runApproved(
  { turn }: Workspace,
  input: Command,
  signal: AbortSignal,
  { isReadOnly = false } = {},
) {
  const { runtime: services, input: turnInput, actor } = turn;
  const checkout = taskCheckout(turn);
  await checkout?.open();
  const place = placeOf(turn.input, turn.runtime.settings);
  // What a reviewer's command leaves in the author's worktree must not be taken for the author's work.
  const disownLeftovers = () =>
    turnInput.attemptContext?.attempt.kind === "review" ? checkout?.noteLeftovers() : undefined;
  const { output, exitCode, timedOut } = await runTeamCommand(
    { services, team: turnInput.team, signal },
    {
      command: input.command,
      place: { ...place, cwd: input.folder ?? place.cwd, isReadOnly },
      network: input.network ? "all" : undefined,
      neighbours: turn.processes.neighbours,
      member: actor.name,
      excerpt: turnInput.member.backend === "native" ? RESULT_CHARACTERS : CLI_CHARACTERS,
      // An output that is cut here can be read again. The room is left short for the excerpt's notes and frame.
      room: turn.resultRoom - 600,
    },
  ).finally(disownLeftovers);
  const stopped = timedOut ? `Stopped after ${ms(services.settings.commandTimeout, { long: true })}.` : undefined;
  return { output, exitCode, stopped };
}

/** Returns once the member may run the command, and says whether it must leave the workspace as it is. */
async function permitCommand(workspace: Workspace, input: Command, signal: AbortSignal) {
  const { runtime, input: turnInput } = workspace.turn;
  const isConfined = await hasSandbox(runtime.settings.env);
  const isAuto = isConfined && !input.network && turnInput.own.permission === "auto";
  if (!isAuto)
    await approveCommand(workspace, input, !isConfined ? UNCONFINED : input.network ? ONLINE : undefined, signal);
  // A task that changes no files, and has no worktree of its own, is being done in the user's checkout.
  const isReadOnly =
    isAuto && turnInput.attemptContext?.attempt.worktree === null && !(await isAllowed(workspace, input));
  return { isReadOnly };
}

export const approveAndRun = async (workspace: Workspace, input: Command, signal: AbortSignal) =>
  runApproved(workspace, input, signal, await permitCommand(workspace, input, signal));

/** Long enough for most servers to say that they are up, or why not. More often follows the first line closely. */
const FIRST_OUTPUT = { wait: 5 * SECOND, settle: 300 };

async function reportOn({ turn }: Workspace, id: number, wait: number, signal: AbortSignal): Promise<string> {
  const running = turn.processes.numbered(id);
  await running.news(withTimeout(signal, wait));
  if (wait > 0) await Promise.race([running.ended, setTimeout(FIRST_OUTPUT.settle, undefined, { signal })]);
  const output = clipMiddle(running.read(), CLI_CHARACTERS) || "[No new output.]";
  return `Process ${id}: ${running.ending ?? "It is running."}\n${output}`.trimEnd();
}

export async function startInBackground(workspace: Workspace, input: Command, signal: AbortSignal): Promise<string> {
  const { turn } = workspace;
  if (input.network) throw new Refusal("invalid", "A background process has only the team's network list.");
  const { isReadOnly } = await permitCommand(workspace, input, signal);
  await taskCheckout(turn)?.open();
  // What it wrote after a reviewer's last command would be taken for the author's work.
  const place = {
    ...placeOf(turn.input, turn.runtime.settings),
    isReadOnly: isReadOnly || turn.input.attemptContext?.attempt.kind === "review",
  };
  const request = shellCommandFor(turn.input.team, { command: input.command, place });
  const id = turn.processes.start({ ...turn.runtime, signal: turn.signal }, request);
  const report = await reportOn(workspace, id, FIRST_OUTPUT.wait, signal);
  return `${report}\n[To read on, call check_process, through more_tools if it is not listed, with {"id": ${id}}. Add "wait": SECONDS, or "stop": true.]`;
}

export const checkProcess = defineTool({
  name: "check_process",
  description: "Read a background process's new output, waiting up to `wait` seconds for some, or stop it.",
  input: z.object({ id: z.number().int(), wait: z.number().min(0).max(300).default(0), stop: z.boolean().optional() }),
  async run(workspace: Workspace, { id, wait, stop }, signal) {
    if (stop) await workspace.turn.processes.numbered(id).stop();
    return reportOn(workspace, id, wait * SECOND, signal);
  },
});

export const resultInWords = ({ output, exitCode, stopped }: Awaited<ReturnType<typeof runApproved>>) =>
  `${stopped ?? `Exit code ${exitCode}.`}\n${output}`.trimEnd();

export const runCommand = defineTool({
  name: COMMAND_TOOL,
  description: "Run a shell command.",
  input: z.object({
    command: z.string().trim().min(1).max(20_000),
    network: z.boolean().default(false).describe("Ask the operator for the whole network, in place of your own ports."),
    background: z
      .boolean()
      .optional()
      .describe("Leave it running until your turn ends. Later commands reach its ports."),
  }),
  run: async (workspace: Workspace, { background, ...input }, signal) =>
    background
      ? startInBackground(workspace, input, signal)
      : resultInWords(await approveAndRun(workspace, input, signal)),
});

/** A coding CLI's command, in the folder that the CLI has chosen for it. */
export const commandIn = (workspace: Workspace, folder: string, command: string): Command => ({
  command,
  network: false,
  folder: confine(workspace, folder, "read"),
});
