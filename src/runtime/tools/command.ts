import ms from "ms";
import { z } from "zod";
import { isAllowedCommand } from "../../core/command-patterns.ts";
import { shellWord } from "../../core/shell-words.ts";
import { COMMAND_TOOL } from "../../domain/approvals/inbox.ts";
import { runTeamCommand } from "../../domain/tasks/commands/team-commands.ts";
import { repositoryOf } from "../../domain/tasks/graphs/graph-repository.ts";
import { checkoutAt } from "../../domain/tasks/graphs/worktree-names.ts";
import { grantedPatterns } from "../../domain/turns/action-gate.ts";
import { hasSandbox } from "../../workspace/sandbox/sandbox.ts";
import type { Turn } from "../turns/turn.ts";
import { standingAllowances } from "./command-rules.ts";
import { defineTool, RESULT_CHARACTERS } from "./tool.ts";
import type { Workspace } from "./workspace-paths.ts";
import { confine, placeOf } from "./workspace-paths.ts";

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
  await workspace.turn.requireApproval(action, `run${network ? ", with network access" : ""}: ${command}`, signal);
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
  const place = placeOf(turn);
  // What a reviewer's command leaves in the author's worktree must not be taken for the author's work.
  const disownLeftovers = () =>
    turnInput.attemptContext?.attempt.kind === "review" ? checkout?.noteLeftovers() : undefined;
  const { output, exitCode, timedOut } = await runTeamCommand(
    { services, team: turnInput.team, signal },
    {
      command: input.command,
      place: { ...place, cwd: input.folder ?? place.cwd, isReadOnly },
      network: input.network ? "all" : undefined,
      member: actor.name,
      excerpt: turnInput.member.backend === "native" ? RESULT_CHARACTERS : CLI_CHARACTERS,
    },
  ).finally(disownLeftovers);
  const stopped = timedOut ? `Stopped after ${ms(services.settings.commandTimeout, { long: true })}.` : undefined;
  return { output, exitCode, stopped };
}

export async function approveAndRun(workspace: Workspace, input: Command, signal: AbortSignal) {
  const { runtime, input: turnInput } = workspace.turn;
  const isConfined = await hasSandbox(runtime.settings.env);
  const isAuto = isConfined && !input.network && turnInput.own.permission === "auto";
  if (!isAuto)
    await approveCommand(workspace, input, !isConfined ? UNCONFINED : input.network ? ONLINE : undefined, signal);
  // A task that changes no files, and has no worktree of its own, is being done in the user's checkout.
  const isReadOnly =
    isAuto && turnInput.attemptContext?.attempt.worktree === null && !(await isAllowed(workspace, input));
  return runApproved(workspace, input, signal, { isReadOnly });
}

export const resultInWords = ({ output, exitCode, stopped }: Awaited<ReturnType<typeof runApproved>>) =>
  `${stopped ?? `Exit code ${exitCode}.`}\n${output}`.trimEnd();

export const runCommand = defineTool({
  name: COMMAND_TOOL,
  description: "Run a shell command in the workspace, sandboxed. It may wait for the operator's approval.",
  input: z.object({
    command: z.string().trim().min(1).max(20_000),
    network: z.boolean().default(false).describe("Ask the operator for the whole network, beyond the team's list."),
  }),
  run: async (workspace: Workspace, input, signal) => resultInWords(await approveAndRun(workspace, input, signal)),
});

/** A coding CLI's command, in the folder that the CLI has chosen for it. */
export const commandIn = (workspace: Workspace, folder: string, command: string): Command => ({
  command,
  network: false,
  folder: confine(workspace, folder, "read"),
});
