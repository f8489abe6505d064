import { EventEmitter, once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { Machine } from "../machine.ts";
import { removeFolder } from "../processes/scratch.ts";
import type { ShellCommand } from "./launch.ts";
import type { Output } from "./output.ts";
import { runShell } from "./shell.ts";

const MOST_RUNNING = 5;

class BackgroundProcess {
  /** How it ended, once it has. */
  ending: string | undefined;
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  readonly #changes = new EventEmitter();
  #output: Output | undefined;
  #hasNews = false;

  constructor(machine: Machine, request: ShellCommand) {
    const signal = AbortSignal.any([this.#stop.signal, ...(machine.signal ? [machine.signal] : [])]);
    const onOutput = (output: Output) => {
      [this.#output, this.#hasNews] = [output, true];
      this.#changes.emit("change");
    };
    this.ended = runShell({ ...machine, signal }, request, { onOutput })
      .then(
        ({ exitCode }) => `It has exited with ${exitCode}.`,
        (error) => (signal.aborted ? "It has been stopped." : `It could not be started: ${messageOf(error)}`),
      )
      .then((ending) => {
        this.ending = ending;
        this.#changes.emit("change");
      });
  }

  /** Resolves once there is something new to read, or the signal is aborted. */
  async news(signal: AbortSignal): Promise<void> {
    if (!this.#hasNews && !this.ending) await once(this.#changes, "change", { signal }).catch(() => {});
  }

  /** What it has printed since the last read. */
  read(): string {
    this.#hasNews = false;
    if (this.ending) this.#output?.whole();
    return this.#output?.takeNew() ?? "";
  }

  stop(): Promise<void> {
    this.#stop.abort();
    return this.ended;
  }
}

/** The processes that one turn has left running. Its other commands can reach their ports. */
export class BackgroundProcesses {
  readonly #all: BackgroundProcess[] = [];
  #folder: string | undefined;

  get areRunning(): boolean {
    return this.#all.some(({ ending }) => !ending);
  }

  /** For a command that is to reach them. */
  get neighbours(): ShellCommand["neighbours"] {
    return this.#folder && this.areRunning ? { folder: this.#folder } : undefined;
  }

  /** Returns its number, which counts from 1. */
  start(machine: Machine, request: ShellCommand): number {
    if (this.#all.filter(({ ending }) => !ending).length >= MOST_RUNNING)
      throw new Refusal("busy", `You have ${MOST_RUNNING} processes running. Stop one first.`);
    this.#folder ??= realpathSync(mkdtempSync(join(tmpdir(), "troupe-ports-")));
    const neighbours = { folder: this.#folder, name: String(this.#all.length + 1) };
    return this.#all.push(new BackgroundProcess(machine, { ...request, neighbours }));
  }

  numbered(number: number): BackgroundProcess {
    const found = this.#all[number - 1];
    if (!found)
      throw new Refusal("not-found", `This turn has started no process ${number}. Those of earlier turns have ended.`);
    return found;
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.#all.map((it) => it.stop()));
    if (this.#folder) await removeFolder(this.#folder);
  }
}
