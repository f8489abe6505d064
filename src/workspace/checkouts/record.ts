import { readFile, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/errors.ts";

/** What the host knows of a checkout. It is kept beside the folder, where no member can write. Its paths are `latin1`. */
export interface CheckoutRecord {
  /** The last commit that the host made or checked out there. */
  head: string;
  /** The work so far. It is the tree of `head`, except while a merge has conflicts. */
  tree: string;
  /** The tracked files as setup and checks have left them. Only what differs from this is new work. */
  baseline: string;
  /** When setup, a check or a reviewer last ran. Whatever has been written since is the member's. */
  since: number;
  /** The untracked files that were there at that time. */
  leftovers: string[];
  /** The untracked files that are known to be the member's, and that could not be merged. */
  written: string[];
  /** The files that were copied from the user's checkout. They are never merged, since they may hold secrets. */
  copied: string[];
  /** A merge that is not finished. Its conflicts are null until git has made it. */
  merge: { commit: string; conflicts: string[] | null } | null;
}

/** For a checkout in which every change from this commit on is the member's. */
export const freshRecord = (head: string, tree: string, since: number): CheckoutRecord => ({
  head,
  tree,
  baseline: tree,
  since,
  leftovers: [],
  written: [],
  copied: [],
  merge: null,
});

export async function readRecord(state: string): Promise<CheckoutRecord | undefined> {
  try {
    return JSON.parse(await readFile(join(state, "record.json"), "utf8"));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

export async function writeRecord(state: string, record: CheckoutRecord): Promise<void> {
  await writeFile(join(state, "record.draft"), JSON.stringify(record), { flush: true });
  await rename(join(state, "record.draft"), join(state, "record.json"));
}

/** The time by the disk's own clock, which is the one that stamps the files. */
export async function diskTime(state: string): Promise<number> {
  await writeFile(join(state, "clock"), "now");
  return (await stat(join(state, "clock"))).ctimeMs;
}
