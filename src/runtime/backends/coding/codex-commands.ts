import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Refusal, unlessRefused } from "../../../core/errors.ts";
import { digest } from "../../../core/id.ts";
import { onlyReads, plainCommands, shellWord } from "../../../core/shell-words.ts";
import { hasSandbox } from "../../../workspace/sandbox/sandbox.ts";
import { approveAndRun, approveCommand, type Command, commandIn, runApproved } from "../../tools/command.ts";
import { confine } from "../../tools/workspace-paths.ts";
import type { CliRun } from "./coding-agent.ts";

export interface CommandRequest {
  itemId: string;
  command?: string | null;
  cwd?: string | null;
  reason?: string | null;
}

const TIMED_OUT = 124;

const resultsOf = ({ scratch }: CliRun) => join(scratch, "results");

/**
 * Codex's shell first runs this file, which does two things. Codex asks before a command in the same words whether or not
 * the model has asked to leave the sandbox, and a yes grants both, so the file stops a shell that can write where no
 * sandboxed command can. And if the host has run the command already, the file gives that result in its place.
 * Returns the environment that arranges this, for bash and for zsh.
 */
export async function guardShell(run: CliRun) {
  const { scratch } = run;
  const [guard, TMPDIR] = [join(scratch, ".zshenv"), join(scratch, "tmp")];
  const refusal = "A command cannot leave the sandbox. For more of the network, use the team's run_command.";
  const hasLeft = `(: >>${shellWord(guard)}) 2>/dev/null`;
  const lines = [
    `if ${hasLeft}; then echo ${shellWord(refusal)}; fi`,
    `for result in ${shellWord(resultsOf(run))}/*; do . "$result"; done; unset result`,
    `if ${hasLeft}; then echo 'It was not run.'; exit 126; fi`,
  ];
  await writeFile(guard, `${lines.join("\n")}\n`);
  for (const folder of [TMPDIR, resultsOf(run)]) await mkdir(folder);
  // A glob that matches nothing is an error in zsh.
  await writeFile(join(resultsOf(run), "none"), "");
  return { BASH_ENV: guard, ZDOTDIR: scratch, TMPDIR, npm_config_cache: join(TMPDIR, "npm") };
}

/** The model's own command, if Codex has wrapped it for a shell that obeys the guard. */
export function unwrapCommand(wrapped: string): string | undefined {
  const [words, another] = plainCommands(wrapped) ?? [];
  const [shell = "", flag = "", command, more] = words ?? [];
  const guarded = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z)sh$/.test(shell) && /^-l?c$/.test(flag);
  return guarded && another === undefined && more === undefined ? command : undefined;
}

/** Codex has no tool for reading files but its shell, and reading the workspace needs no approval. */
function readsWorkspace({ place }: CliRun, { command, folder = place.root }: Command): boolean {
  const staysInside = (word: string) => {
    if (word.includes("*")) return !/^[/.]\.?[/*]|^\/|\.\./.test(word.replace(/^\.\//, ""));
    const path = resolve(folder, word.replace(/^(--[\w-]+=|-\w)/, ""));
    return !existsSync(path) || unlessRefused(() => confine(place, path, "read")) !== undefined;
  };
  return onlyReads(command)?.every(staysInside) ?? false;
}

/** Leaves a result where the guard finds it, for the shell that Codex starts with exactly this command in this folder. */
async function leaveResult(
  run: CliRun,
  exactly: string,
  folder: string,
  result: Awaited<ReturnType<typeof runApproved>>,
) {
  const name = digest(`${folder}\n${exactly}`);
  const output = join(run.scratch, name);
  await writeFile(output, result.stopped ? `${result.output}\n${result.stopped}\n` : result.output);
  const isThisOne = `[ "$BASH_EXECUTION_STRING$ZSH_EXECUTION_STRING" = ${shellWord(exactly)} ] && [ . -ef ${shellWord(folder)} ]`;
  const exitCode = result.stopped ? TIMED_OUT : (result.exitCode ?? 1);
  await writeFile(join(resultsOf(run), name), `if ${isThisOne}; then cat ${shellWord(output)}; exit ${exitCode}; fi\n`);
}

const UNGUARDED = "It is not for bash or zsh, so Codex may run it outside the sandbox.";

/** Codex's own sandbox has none of the team's variables, caches or network. So the host runs a command in its own if it can. */
export async function approveCodexCommand(run: CliRun, request: CommandRequest): Promise<void> {
  const { itemId, command, cwd, reason } = request;
  const { turn, signal, recorder } = run;
  const place = { ...run.place, step: await recorder.stepOf(itemId) };
  if (!command) throw new Refusal("forbidden", "Only a command can be approved.");
  const inside = unwrapCommand(command);
  const input = commandIn(place, cwd ?? ".", (inside ?? command).trim());
  if (inside === undefined) return approveCommand(place, { ...input, network: true }, UNGUARDED, signal);
  // With a reason, it is asking to leave its sandbox, and the operator need not be woken for what the guard will stop.
  if (reason) throw new Refusal("forbidden", "A command cannot leave the sandbox.");

  const isReading = readsWorkspace(run, input);
  // Even to read, git may need to write in its own folder, as Git LFS does.
  if (isReading && !(run.canEdit && /\bgit /.test(inside))) return;
  if (!(await hasSandbox(turn.runtime.settings.env)))
    return isReading ? undefined : approveCommand(place, input, undefined, signal);
  const result = await (isReading ? runApproved : approveAndRun)(place, input, signal);
  await leaveResult(run, inside, input.folder ?? place.root, result);
}
