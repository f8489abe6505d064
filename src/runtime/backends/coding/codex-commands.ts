import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Refusal, unlessRefused } from "../../../core/errors.ts";
import { onlyReads, plainCommands } from "../../../core/shell-words.ts";
import { shellWord } from "../../../workspace/sandbox/sandbox.ts";
import { clearCommand, commandIn } from "../../tools/command.ts";
import { confine } from "../../tools/confine.ts";
import type { Job } from "./agent.ts";

export interface CommandRequest {
  command?: string | null;
  cwd?: string | null;
  reason?: string | null;
}

/**
 * Codex asks before a command in the same words whether or not the model has asked to leave the sandbox, and a yes
 * grants both. So its shell first runs this file, which stops it if it can write where no sandboxed command can.
 * Returns the environment that arranges this, for bash and for zsh.
 */
export async function guardShell({ scratch }: Job) {
  const [guard, TMPDIR] = [join(scratch, ".zshenv"), join(scratch, "tmp")];
  const refusal = "Not run: a command cannot leave the sandbox. For network access, use the team's run_command.";
  await writeFile(guard, `if (: >>${shellWord(guard)}) 2>/dev/null; then echo ${shellWord(refusal)}; exit 126; fi\n`);
  await mkdir(TMPDIR);
  return { BASH_ENV: guard, ZDOTDIR: scratch, TMPDIR, npm_config_cache: join(TMPDIR, "npm") };
}

/** The model's own command, if Codex has wrapped it for a shell that obeys the guard. */
export function unwrapCommand(wrapped: string): string | undefined {
  const [words, another] = plainCommands(wrapped) ?? [];
  const [shell = "", flag = "", command, more] = words ?? [];
  const guarded = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z)sh$/.test(shell) && /^-l?c$/.test(flag);
  return guarded && another === undefined && more === undefined ? command?.trim() : undefined;
}

/** Codex has no tool for reading files but its shell, and reading the workspace needs no approval. */
function readsWorkspace({ place }: Job, folder: string, command: string): boolean {
  const staysInside = (word: string) => {
    if (word.includes("*")) return !/^[/.]\.?[/*]|^\/|\.\./.test(word.replace(/^\.\//, ""));
    const path = resolve(folder, word.replace(/^(--[\w-]+=|-\w)/, ""));
    return !existsSync(path) || unlessRefused(() => confine(place, path, "read")) !== undefined;
  };
  return onlyReads(command)?.every(staysInside) ?? false;
}

const UNGUARDED = "It is not for bash or zsh, so Codex may run it outside the sandbox.";

export async function clearCodexCommand(job: Job, { command, cwd, reason }: CommandRequest): Promise<void> {
  const { turn, place, signal, minutes } = job;
  if (!command) throw new Refusal("forbidden", "Only a command can be approved.");
  const folder = confine(place, cwd ?? ".", "read");
  const inside = unwrapCommand(command);
  // With a reason, it is asking to leave its sandbox, and the operator need not be woken for what the guard will stop.
  if (inside !== undefined && reason) throw new Refusal("forbidden", "A command cannot leave the sandbox.");
  if (inside !== undefined && readsWorkspace(job, folder, inside)) return;
  await minutes.written();
  const input = { command: commandIn(place, folder, inside ?? command), network: inside === undefined };
  await clearCommand(turn, input, inside === undefined ? UNGUARDED : undefined, signal);
}
