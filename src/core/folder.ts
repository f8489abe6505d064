import { isUtf8 } from "node:buffer";
import type { Stats } from "node:fs";
import { lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomically } from "./atomic-write.ts";
import { codeOf, Refusal } from "./errors.ts";
import type { Limits } from "./limits.ts";
import { pastLimit } from "./limits.ts";
import { storable } from "./text.ts";

export const skippedView = z.array(z.object({ path: z.string(), reason: z.string() }));
export type Skipped = z.output<typeof skippedView>;

/** Files that users hand us, or that we write for them, under one root. No link is followed, so nothing leads out of it. */
export class Folder {
  /** The files that `attempt` gave up on. */
  readonly skipped: Skipped = [];
  readonly #noted = new Set<string>();

  constructor(
    readonly root: string,
    readonly limits: Limits,
  ) {}

  /** Runs work on one file. If the file is at fault, it is noted and the caller goes on. */
  attempt<T>(path: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!codeOf(error)) throw error;
      this.skip(path, error instanceof Refusal ? error.message : `The system refused it (${codeOf(error)}).`);
      return undefined;
    }
  }

  skip(path: string, reason: string): void {
    const key = JSON.stringify([path, reason]);
    if (!this.#noted.has(key)) this.skipped.push({ path, reason });
    this.#noted.add(key);
  }

  /** The names in a folder, in a fixed order. Empty if there is no such folder. */
  list(path: string): string[] {
    return (
      this.attempt(path, () => (this.#stat(path)?.isDirectory() ? readdirSync(join(this.root, path)).sort() : [])) ?? []
    );
  }

  /** A file's text with plain line ends, or undefined if there is no such file. */
  text(path: string): string | undefined {
    const stats = this.#stat(path);
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Refusal("invalid", "It is not a file.");
    if (stats.size > this.limits.file) throw pastLimit(this.limits, "file", "It");
    const bytes = readFileSync(join(this.root, path));
    if (!isUtf8(bytes)) throw new Refusal("invalid", "It is not UTF-8. Save it as UTF-8.");
    return storable(new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n"));
  }

  /** Parses a file if it is there and can be. */
  read<T>(path: string, parse: (text: string) => T): T | undefined {
    return this.attempt(path, () => {
      const text = this.text(path);
      return text === undefined ? undefined : parse(text.trim());
    });
  }

  write(path: string, text: string): void {
    this.#stat(path);
    writeAtomically(join(this.root, path), text);
  }

  remove(path: string): void {
    if (this.#stat(path)) rmSync(join(this.root, path));
  }

  #stat(path: string): Stats | undefined {
    let stats: Stats | undefined;
    let at = this.root;
    for (const part of path.split("/")) {
      if (part === "..") throw new Refusal("forbidden", "It leads out of the folder.");
      if (stats && !stats.isDirectory()) return undefined;
      at = join(at, part);
      stats = lstatSync(at, { throwIfNoEntry: false });
      if (!stats) return undefined;
      if (stats.isSymbolicLink()) throw new Refusal("forbidden", `${part} is a symbolic link, which is not followed.`);
    }
    return stats;
  }
}
