import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { batches } from "../../core/lists.ts";
import { differences, GITLINK } from "../git/changes.ts";
import { type Git, nulTerminated } from "../git/git.ts";

// Reads a folder's files into a tree. Paths here are `latin1`, so that a name in any encoding survives.

export const BYTES = { encoding: "latin1" } as const;

export interface IndexEntry {
  mode: string;
  id: string;
  /** A sparse checkout leaves it off the disk, which is not a deletion. */
  isSkipped: boolean;
}

export type Index = Map<string, IndexEntry>;

/** Empty if git cannot read it. */
export async function readIndex(git: Git, paths: string[] = []): Promise<Index> {
  const listing = (await git.ask(["ls-files", "-z", "-t", "--stage", "--", ...paths], BYTES)) ?? "";
  return new Map(
    [...listing.matchAll(/(\w) (\d+) (\w+) \d\t([^\0]+)\0/gy)].map(([, tag, mode = "", id = "", path = ""]) => [
      path,
      { mode, id, isSkipped: tag === "S" },
    ]),
  );
}

export const gitlinksIn = (index: Index) => [...index].filter(([, { mode }]) => mode === GITLINK);

export const statIn = (folder: string, path: string): Promise<Stats | undefined> =>
  lstat(Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")])).catch(() => undefined);

export async function filterPaths(paths: string[], isWanted: (path: string) => Promise<boolean>): Promise<string[]> {
  const wanted: string[] = [];
  for (const some of batches(paths, 256)) {
    const verdicts = await Promise.all(some.map(isWanted));
    wanted.push(...some.filter((_, index) => verdicts[index]));
  }
  return wanted;
}

/** Files that the index does not have. A repository inside the folder is listed as its path and a slash. */
export const untrackedFiles = (git: Git, which: "ignored" | "visible", paths: string[] = []) =>
  git.list(
    ["ls-files", "-z", "--others", "--exclude-standard", ...(which === "ignored" ? ["--ignored"] : []), "--", ...paths],
    BYTES,
  );

export async function setEntries(git: Git, entries: { mode: string; id: string; path: string }[]): Promise<void> {
  const input = nulTerminated(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  if (input) await git.run(["update-index", "-z", "--index-info"], { ...BYTES, input });
}

/** Puts these files in the index as they are on disk. Unlike `git add`, it never enters a nested repository. */
export async function stageFiles(git: Git, paths: string[]): Promise<void> {
  const input = nulTerminated(paths);
  if (input) await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { ...BYTES, input });
}

/** Stages the changes to tracked files. `memberIndex` is the index of whoever works in the folder. */
export async function stageTracked(git: Git, memberIndex: Index, paths: string[] = []): Promise<void> {
  const changed = await differences(git, "diff-files", "--ignore-submodules=all", "--", ...paths);
  const deleted = changed.filter(({ letter, path }) => letter === "D" && !memberIndex.get(path)?.isSkipped);
  await setEntries(
    git,
    deleted.map(({ before, path }) => ({ mode: "0", id: before, path })),
  );
  await stageFiles(
    git,
    changed.filter(({ letter }) => letter !== "D").map(({ path }) => path),
  );
}

export const writeTree = (git: Git) => git.run(["write-tree", "--missing-ok"]);
