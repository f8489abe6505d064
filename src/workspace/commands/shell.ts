import { realpathSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import type { Clock } from "../../core/clock.ts";
import { scrubbed } from "../../core/environment.ts";
import type { Environment } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { storable } from "../../core/text.ts";
import type { Services } from "../../domain/scope.ts";
import { type Argv, tethered } from "../processes/tether.ts";
import { type Confinement, hasSandbox, sandboxed } from "../sandbox/sandbox.ts";

interface ShellOptions {
  confinement: Confinement;
  env: Environment;
  signal: AbortSignal;
  deadline: { clock: Clock; at: number };
  /** How much output to keep: half from its start and half from its end. */
  keep: number;
}

/** Holds the two ends of a stream of any length. */
export class Ends {
  #head = "";
  #tail = "";
  #length = 0;

  constructor(private readonly keep: number) {}

  add(text: string): void {
    const room = this.keep / 2 - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-this.keep / 2);
  }

  toString(): string {
    const dropped = this.#length - this.#head.length - this.#tail.length;
    const gap = dropped > 0 ? `\n[… ${dropped} characters left out …]\n` : "";
    return storable(stripVTControlCharacters(this.#head + gap + this.#tail));
  }
}

const plainShell = (command: string): Argv =>
  process.platform === "win32" ? ["powershell.exe", "-NoProfile", "-Command", command] : ["/bin/sh", "-c", command];

/** Runs a command with a scrubbed environment, in the sandbox where there is one. Nothing that it starts outlives it. */
export async function runShell(command: string, { confinement, env, signal, deadline, keep }: ShellOptions) {
  const scratch = await mkdtemp(join(tmpdir(), "troupe-command-"));
  let cleanUp = () => {};
  try {
    let argv = plainShell(command);
    if (await hasSandbox(env)) ({ argv, cleanUp } = await sandboxed(command, confinement, scratch, env));
    signal.throwIfAborted();

    const [file, ...args] = tethered(argv);
    const caches = { TMPDIR: scratch, XDG_CACHE_HOME: join(scratch, "cache"), npm_config_cache: join(scratch, "npm") };
    const child = execa(file, args, {
      cwd: confinement.root,
      env: { ...scrubbed(env), ...caches, CI: "1", NO_COLOR: "1" },
      extendEnv: false,
      stdin: "ignore",
      buffer: false,
      reject: false,
      cancelSignal: signal,
    });
    const output = new Ends(keep);
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text: string) => output.add(text));
    let timedOut = false;
    const cancel = deadline.clock.at(deadline.at, () => {
      timedOut = child.kill();
    });
    // A daemon that has left the group can hold the pipes open for ever.
    child.once("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], 1000).unref());
    const { exitCode } = await child;
    cancel();
    signal.throwIfAborted();
    return { output: output.toString(), exitCode, timedOut };
  } finally {
    cleanUp();
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The most that is kept of a check's output. */
const CHECK_CHARACTERS = 16_000;

export const commandRunner =
  ({ home, env, commandTimeout }: Settings, clock: Clock): Services["runCommand"] =>
  (command, place, signal = new AbortController().signal) =>
    runShell(command, {
      confinement: { ...place, home: realpathSync.native(home) },
      env,
      signal,
      deadline: { clock, at: clock.now() + commandTimeout },
      keep: CHECK_CHARACTERS,
    });
