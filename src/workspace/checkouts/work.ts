import { asText, differences } from "../git/changes.ts";
import type { Git } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { CheckoutRecord } from "./record.ts";
import type { Index } from "./snapshot.ts";
import {
  filterPaths,
  readIndex,
  setEntries,
  stageFiles,
  stageTracked,
  statIn,
  untrackedFiles,
  writeTree,
} from "./snapshot.ts";
import { stageSubmodules } from "./submodules.ts";

/** What a member has done in its checkout. Every file that it wrote is in the tree, or in one of the lists. */
export interface Work {
  tree: string;
  /** Files that git ignores. */
  ignored: string[];
  /** Those of them that were not there at its last hand-in. */
  newlyIgnored: string[];
  /** Files inside submodules, and submodules at a commit that exists nowhere else. */
  inSubmodules: string[];
  /** Folders that are git repositories of their own. */
  nestedRepositories: string[];
}

/** What a checkout holds that is on no branch of the user's repository. */
export interface UnsavedWork extends Work {
  hasChanges: boolean;
  /** The member's stash and branches. */
  refs: string[];
}

export interface Scan {
  work: Work;
  /** The record's fields once this work has been taken. */
  taken: Pick<CheckoutRecord, "tree" | "baseline" | "written">;
}

/** Fills the index with the tracked files as they are on disk. Returns what could not be staged of the submodules. */
export async function stageTrackedFiles(git: Git, repository: Repository, baseline: string, theirs: Index) {
  await git.run(["read-tree", "--reset", "-i", baseline]);
  await stageTracked(git, theirs);
  return stageSubmodules(git, repository, await readIndex(git), theirs);
}

/** A tree with the changes that lead from `before` to `after`, and none of the differences that `before` already had. */
async function withChanges(git: Git, tree: string, before: string, after: string): Promise<string> {
  if (tree === before) return after;
  if (before === after) return tree;
  const changes = await differences(git, "diff-tree", "--ignore-submodules=none", before, after);
  const aside = git.with({ env: { GIT_INDEX_FILE: `${git.place.env?.GIT_INDEX_FILE}-aside` } });
  await aside.run(["read-tree", "--no-sparse-checkout", tree]);
  await setEntries(
    aside,
    changes.map(({ mode, after: id, path }) => ({ mode, id, path })),
  );
  return writeTree(aside);
}

/**
 * Reads the work from the files on disk, with the host's own git folder. The member's `.git` is asked only which files it has
 * added on purpose and which it has made sparse, so nothing that is done to it can lose work.
 */
export async function scanWork(git: Git, repository: Repository, record: CheckoutRecord, theirs: Index): Promise<Scan> {
  const folder = git.place.workTree ?? "";
  const earlier = new Set(record.written);
  const isMembers = async (path: string) =>
    earlier.has(path) || ((await statIn(folder, path.replace(/\/$/, "/.git")))?.ctimeMs ?? Infinity) >= record.since;
  const isNested = (path: string) => path.endsWith("/");

  const submodules = await stageTrackedFiles(git, repository, record.baseline, theirs);
  const visible = await filterPaths(await untrackedFiles(git, "visible"), isMembers);
  const hidden = await filterPaths(await untrackedFiles(git, "ignored"), async (it) => theirs.has(it) || isMembers(it));
  await stageFiles(git, [...visible.filter((path) => !isNested(path)), ...hidden.filter((path) => theirs.has(path))]);
  const baseline = await writeTree(git);
  const tree = await withChanges(git, record.tree, record.baseline, baseline);

  const ignored = hidden.filter((path) => !theirs.has(path));
  const inSubmodules = [...submodules.unpublished, ...(await filterPaths(submodules.changed, isMembers))];
  const nested = visible.filter(isNested);
  return {
    work: {
      tree,
      ignored: ignored.map(asText),
      newlyIgnored: ignored.filter((path) => !earlier.has(path)).map(asText),
      inSubmodules: inSubmodules.map(asText),
      nestedRepositories: nested.map(asText),
    },
    taken: { tree, baseline, written: [...ignored, ...inSubmodules, ...nested] },
  };
}
