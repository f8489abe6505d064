import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { HOUR } from "../../core/clock.ts";
import { scrubbed } from "../../core/environment.ts";
import { newId } from "../../core/id.ts";
import { KeyedLock } from "../../core/semaphore.ts";
import { cachesOf } from "../commands/caches.ts";
import { nulTerminated } from "../git/git.ts";
import type { Machine } from "../machine.ts";
import type { GroupOptions } from "../processes/group.ts";
import { systemProgram } from "../processes/programs.ts";
import { runConfined } from "../sandbox/confined-program.ts";

/** A setup with no lock file may install newer packages on another day. */
const LIFETIME = 24 * HOUR;
const MOST_KEPT = 3;

const locks = new KeyedLock();

async function holdsText(file: string, text: string): Promise<boolean> {
  const wanted = Buffer.from(text);
  let tail = Buffer.alloc(0);
  for await (const chunk of createReadStream(file, { highWaterMark: 1024 * 1024 })) {
    const window = Buffer.concat([tail, chunk]);
    if (window.includes(wanted)) return true;
    tail = window.subarray(-wanted.length);
  }
  return false;
}

const statOf = (file: string) => stat(file).catch(() => undefined);

/**
 * The files that a team's setup made from one set of inputs. No command can write to an archive, and each checkout gets a copy,
 * so nothing that a member does to its own reaches another's. An empty file records that they will not do in another folder.
 */
export class SetupArchive {
  readonly #file: string;

  constructor(
    private readonly machine: Machine,
    teamId: string,
    key: string,
  ) {
    this.#file = join(cachesOf(machine.settings, teamId), "setups", `${key}.tar`);
  }

  /**
   * Runs `make` unless the archive has been made, and then returns undefined. Tasks that start together wait for the first one's
   * setup, which is quicker than running their own beside it.
   */
  makeOnce<T>(make: () => Promise<T>): Promise<T | undefined> {
    const makeIfMissing = async () => {
      const made = await statOf(this.#file);
      return made && Date.now() - made.mtimeMs < LIFETIME ? undefined : make();
    };
    return locks.run(this.#file, makeIfMissing, this.machine.signal);
  }

  /** `paths` are `latin1`. */
  async save(folder: string, paths: string[]): Promise<void> {
    const draft = `${this.#file}.${newId("draft")}`;
    await mkdir(dirname(draft), { recursive: true });
    const file = await open(draft, "w", 0o600);
    try {
      const input = Buffer.from(nulTerminated(paths.map((path) => `./${path}`)), "latin1");
      const isWritten = await this.#tar(folder, ["-cf", "-", "--null", "-T", "-"], { input, outputTo: file.fd });
      // Files that name their own folder, as a Python virtual environment's do, would lead another task back to this one's.
      if (!isWritten || (await holdsText(draft, folder))) await file.truncate();
      await file.sync();
      await rename(draft, this.#file);
    } finally {
      await file.close();
      await rm(draft, { force: true });
    }
    await this.#dropOldest();
  }

  async markUnusable(): Promise<void> {
    // Whoever is reading the old file goes on with it whole.
    await this.discard();
    await mkdir(dirname(this.#file), { recursive: true });
    await writeFile(this.#file, "");
    await this.#dropOldest();
  }

  async isUsable(): Promise<boolean> {
    return Boolean((await statOf(this.#file))?.size);
  }

  /** If it returns false, some of the files may be in the folder all the same. */
  async restore(folder: string): Promise<boolean> {
    const file = await open(this.#file).catch(() => undefined);
    if (!file) return false;
    try {
      return await this.#tar(folder, ["-xpf", "-", "--no-same-owner"], { input: file.fd });
    } finally {
      await file.close();
    }
  }

  discard(): Promise<void> {
    return rm(this.#file, { force: true });
  }

  async #tar(cwd: string, args: string[], streams: Pick<GroupOptions, "input" | "outputTo">): Promise<boolean> {
    const { env } = this.machine.settings;
    const program = systemProgram("tar", env);
    if (!program) return false;
    const place = { cwd, writable: [cwd], readOnly: [], mentions: [], variables: scrubbed(env) };
    return !(await runConfined(this.machine, [program, ...args], { ...place, ...streams })).failed;
  }

  async #dropOldest(): Promise<void> {
    const folder = dirname(this.#file);
    const files = await Promise.all(
      (await readdir(folder)).map(async (name) => ({ name, time: (await statOf(join(folder, name)))?.mtimeMs ?? 0 })),
    );
    const newestFirst = files.sort((a, b) => b.time - a.time);
    const kept = newestFirst.filter(({ name }) => name.endsWith(".tar")).slice(0, MOST_KEPT);
    for (const file of files) {
      // A recent draft may be another setup's, and an old one is left from a crash.
      const isStale = Date.now() - file.time > LIFETIME || (file.name.endsWith(".tar") && !kept.includes(file));
      if (isStale) await rm(join(folder, file.name), { force: true });
    }
  }
}
