import { asText, type Difference, differences, GITLINK } from "../git/changes.ts";
import { type Git, nulTerminated } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { CheckoutRecord } from "./record.ts";
import type { Index } from "./snapshot.ts";
import {
  BYTES,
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
  /** Files that git ignores, or that were copied from the user's checkout. */
  ignored: string[];
  /** Those of them that were not there at its last hand-in. */
  newlyIgnored: string[];
  /** What setup or a check made and the member may have meant to hand in: tracked files, and new ones that it has staged. */
  generated: string[];
  hasStagedGenerated: boolean;
  /** Files inside submodules, and submodules at a commit that exists nowhere else. */
  inSubmodules: string[];
  /** Folders that are git repositories of their own. */
  nestedRepositories: string[];
}

/** What a checkout holds that is on no branch of the user's repository. */
export interface UnsavedWork extends Work {
  /** The files that differ from the last commit. */
  changed: string[];
  /** The member's stash and branches. */
  refs: string[];
}

export interface Scan {
  work: Work;
  /** The record's fields once this work has been taken. */
  taken: Pick<CheckoutRecord, "tree" | "baseline" | "written">;
}

/** The member's own git: what it has staged, and a way to ask more. */
export interface MemberGit {
  git: Git;
  index: Index;
}

/** Fills the index with the tracked files as they are on disk. Returns what could not be staged of the submodules. */
export async function stageTrackedFiles(git: Git, repository: Repository, baseline: string, memberIndex: Index) {
  await git.run(["read-tree", "--reset", "-i", baseline]);
  await stageTracked(git, memberIndex);
  return stageSubmodules(git, repository, await readIndex(git), memberIndex);
}

/** Stops tracking the ignored files for which the member has run `git rm --cached`. */
async function dropUntracked(git: Git, head: string, member: MemberGit): Promise<void> {
  const ignored = await git.list(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"], BYTES);
  const dropped = ignored.filter((path) => !member.index.has(path));
  if (dropped.length === 0 || member.index.size === 0) return;
  // An index that has fallen behind the host's last commit lacks files for no such reason.
  if ((await member.git.ask(["merge-base", "--is-ancestor", head, "HEAD"])) === undefined) return;
  await git.run(["update-index", "--force-remove", "-z", "--stdin"], { ...BYTES, input: nulTerminated(dropped) });
}

/** Whether a path has been written since setup, a check or a reviewer last ran. A repository is judged by its `.git`. */
async function isTouched(git: Git, { since }: CheckoutRecord, path: string): Promise<boolean> {
  const stats = await statIn(git.place.workTree ?? "", path.replace(/\/$/, "/.git"));
  return stats !== undefined && stats.ctimeMs >= since;
}

/** The tree on disk, less the changes to tracked files that setup or a check made and that the member has left alone. */
async function withoutLeftovers(git: Git, record: CheckoutRecord, onDisk: string) {
  if (record.tree === record.baseline) return { tree: onDisk, undone: [] };
  const between = (from: string, to: string) => differences(git, "diff-tree", "--ignore-submodules=none", from, to);
  const changedSince = (await between(record.baseline, onDisk)).map(({ path }) => path);
  const claimed = new Set([...changedSince, ...(record.merge?.conflicts ?? [])]);
  const undoing: Difference[] = [];
  for (const difference of await between(record.baseline, record.tree)) {
    const { path, mode } = difference;
    if (!claimed.has(path) && (mode === GITLINK || !(await isTouched(git, record, path)))) undoing.push(difference);
  }
  const aside = git.with({ env: { GIT_INDEX_FILE: `${git.place.env?.GIT_INDEX_FILE}-aside` } });
  await aside.run(["read-tree", "--no-sparse-checkout", onDisk]);
  await setEntries(
    aside,
    undoing.map(({ mode, after: id, path }) => ({ mode, id, path })),
  );
  return { tree: await writeTree(aside), undone: undoing.map(({ path }) => path) };
}

/**
 * Reads the work from the files on disk, with the host's own git folder. The member's `.git` is asked only what the disk cannot
 * say, such as which ignored files it has added on purpose, so nothing that is done to it can lose work.
 */
export async function scanWork(git: Git, repository: Repository, record: CheckoutRecord, member: MemberGit) {
  const [earlier, leftovers, copied] = [new Set(record.written), new Set(record.leftovers), new Set(record.copied)];
  const isMembers = async (path: string) => earlier.has(path) || !leftovers.has(path) || isTouched(git, record, path);
  const isNested = (path: string) => path.endsWith("/");
  const isForced = (path: string) => member.index.has(path) && !copied.has(path);

  const submodules = await stageTrackedFiles(git, repository, record.baseline, member.index);
  await dropUntracked(git, record.head, member);
  const [visible, hidden] = [await untrackedFiles(git, "visible"), await untrackedFiles(git, "ignored")];
  const added = await filterPaths(visible, async (path) => !copied.has(path) && isMembers(path));
  await stageFiles(git, [...added.filter((path) => !isNested(path)), ...hidden.filter(isForced)]);
  const onDisk = await writeTree(git);
  const { tree, undone } = await withoutLeftovers(git, record, onDisk);

  const unmerged = [...hidden.filter((path) => !isForced(path)), ...visible.filter((path) => copied.has(path))];
  const ignored = await filterPaths(unmerged, isMembers);
  const staged = await filterPaths(visible.filter(isForced), async (path) => !(await isMembers(path)));
  const inSubmodules = [...submodules.unpublished, ...(await filterPaths(submodules.changed, isMembers))];
  const nested = added.filter(isNested);
  return {
    work: {
      tree,
      ignored: ignored.map(asText),
      newlyIgnored: ignored.filter((path) => !earlier.has(path)).map(asText),
      generated: [...undone, ...staged].map(asText),
      hasStagedGenerated: staged.length > 0,
      inSubmodules: inSubmodules.map(asText),
      nestedRepositories: nested.map(asText),
    },
    taken: { tree, baseline: onDisk, written: [...ignored, ...inSubmodules, ...nested] },
  } satisfies Scan;
}
