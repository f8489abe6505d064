import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { KeyedLock } from "../../core/semaphore.ts";
import { clip } from "../../core/text.ts";
import type { Place } from "../commands/place.ts";
import { asBytes, asText, type Changes, changesBetween, differences } from "../git/changes.ts";
import { FALLBACK_IDENTITY, Git } from "../git/git.ts";
import { readPlainFile } from "../git/git-folders.ts";
import { isPartialClone, makePrivateGit } from "../git/private-git.ts";
import type { Repository } from "../git/repository.ts";
import { importTree } from "../git/transfer.ts";
import { removeFolder } from "../processes/scratch.ts";
import { adoptLinkedWorktree } from "./adoption.ts";
import { unmergedPaths, unresolvedConflicts } from "./conflicts.ts";
import { copyFiles, filesToCopy } from "./copies.ts";
import { type Layout, linkOrigin, placeIn, submoduleLayout } from "./layout.ts";
import { discardLinkedWorktree } from "./linked-worktrees.ts";
import { makeMemberGit, memberGit, refsOnlyIn } from "./member-git.ts";
import { type CheckoutRecord, diskTime, freshRecord, readRecord, writeRecord } from "./record.ts";
import { BYTES, gitlinksIn, readIndex, stageFiles, writeTree } from "./snapshot.ts";
import { isRealFolder, submoduleSource } from "./submodules.ts";
import { type Scan, scanWork, stageTrackedFiles, type UnsavedWork } from "./work.ts";

const locks = new KeyedLock();

/**
 * A private clone of the user's repository, which users call a worktree. The host reads and changes its files through a git
 * folder of its own, kept beside it, and work leaves it only as objects that the user's repository verifies.
 */
export class Checkout {
  readonly folder: string;
  readonly #git: Git;
  readonly #memberGit: Git;

  /** `branch` is the branch of the user's repository that holds its work, if it has one. */
  constructor(
    readonly repository: Repository,
    readonly layout: Layout,
    private readonly branch: string | null = null,
  ) {
    const { folder, top, state } = layout;
    const { root, commonDir } = repository.folders;
    const gitDir = join(state, "git");
    this.folder = folder;
    this.#git = new Git(repository.machine, {
      gitDir,
      workTree: folder,
      writable: [gitDir, top],
      borrows: [root, commonDir],
    });
    this.#memberGit = memberGit(this.#git, layout);
  }

  place(prefix: string): Place {
    return placeIn(this.layout, prefix, this.repository.folders);
  }

  /** For a folder that holds nobody's work. Whatever a crash left there is replaced. */
  async create(commit: string): Promise<void> {
    await this.discard();
    if (this.branch) await this.repository.setBranch(this.branch, commit);
    await this.resetTo(commit);
  }

  /** Drops every change but to ignored files, so that installed packages serve again. */
  async resetTo(commit: string): Promise<void> {
    const isWhole = existsSync(this.folder) && (await readRecord(this.layout.state));
    if (!isWhole && this.folder === this.layout.top) await this.discard();
    await mkdir(this.folder, { recursive: true });
    await this.#makeHostGit(commit);
    const tree = await this.#withIndex("index", async (git) => {
      await git.run(["reset", "-q", "--hard", commit]);
      await git.run(["clean", "-q", "-ffd"]);
      await this.#checkOutSubmodules(git, { keep: () => false });
      return writeTree(git);
    });
    const index = join(this.#git.place.gitDir, "index");
    await makeMemberGit(this.repository, this.layout, { commit, branch: this.branch, index });
    await this.#save(freshRecord(commit, tree, await this.#now()));
  }

  /** Says that whatever has changed since the last commit was left by setup, a check or a reviewer, and is nobody's work. */
  async noteLeftovers(): Promise<void> {
    const record = await this.#load();
    const found = await this.#withIndex("index", async (git) => {
      const { changed } = await stageTrackedFiles(
        git,
        this.repository,
        record.baseline,
        await readIndex(this.#memberGit),
      );
      const untracked = await git.list(["ls-files", "-z", "--others"], BYTES);
      return { baseline: await writeTree(git), leftovers: [...untracked, ...changed] };
    });
    await this.#save({ ...record, ...found, since: await this.#now() });
  }

  /** Copies untracked files from the user's checkout, but over no file that is tracked here or that the member has written. */
  async copyIn(prefix: string, globs: readonly string[]): Promise<void> {
    const wanted = await filesToCopy(this.repository, prefix, globs);
    if (wanted.length === 0) return;
    const record = await this.#load();
    const tracked = await this.#git.list(["ls-tree", "-r", "-z", "--name-only", record.tree]);
    const taken = new Set([...tracked, ...record.written.map(asText)]);
    const paths = wanted.filter((path) => !taken.has(path));
    await this.#save({ ...record, copied: [...new Set([...record.copied, ...paths.map(asBytes)])] });
    await copyFiles(this.repository, paths, this.folder);
  }

  /** The untracked files, ignored or not. A folder that holds only such is one path. */
  untrackedPaths(): Promise<string[]> {
    return this.#withIndex("index", (git) => git.list(["ls-files", "-z", "--others", "--directory"], BYTES));
  }

  /** Whether `resetTo` would undo anything: a change to a tracked file, or a new file or folder that git does not ignore. */
  hasVisibleChanges(): Promise<boolean> {
    return this.#withIndex("index", async (git) =>
      Boolean((await git.run(["ls-files", "--modified"])) || (await git.run(["clean", "--dry-run", "-ffd"]))),
    );
  }

  /** Makes sure that git works in the folder, which an earlier release may have made, or whose repository may have moved. */
  async open(): Promise<void> {
    await this.#read();
  }

  /** The work so far, committed or not, against the point at which it left a branch. It changes nothing. */
  async changesSince(tip: string): Promise<Changes> {
    const record = await this.#read();
    const { work } = await this.#scan(record, "preview-index");
    const base = record.merge?.commit ?? (await this.repository.git.run(["merge-base", record.head, tip]));
    return changesBetween(this.#git, base, work.tree);
  }

  /**
   * Commits the work, and so finishes a merge. If conflicts are unresolved, it commits nothing and names them. One that git
   * could not mark in the file counts as resolved only once the file has changed, or with `asItStands`.
   */
  async commit(message: string, author?: string, { asItStands = false } = {}) {
    const record = await this.#load();
    const { work, taken } = await this.#scan(record, "index");
    const unresolved = await unresolvedConflicts(this.#git, record, work.tree, asItStands);
    if (unresolved.length > 0) return { ...work, unresolved, head: record.head };

    let { head } = record;
    if (record.merge || work.tree !== record.tree)
      head = await this.#makeCommit(work.tree, [head, ...(record.merge ? [record.merge.commit] : [])], message, author);
    if (this.branch) await this.repository.setBranch(this.branch, head);
    await this.#save({ ...record, ...taken, head, merge: null });
    await this.#showMember(head);
    return { ...work, unresolved, head };
  }

  /** Merges a commit into committed work. Conflicts are left in the files, and the next commit finishes the merge. */
  async merge(commit: string, message: string): Promise<{ head: string; conflicts: string[] }> {
    const record = await this.#commitClashingFiles(await this.#load(), commit);
    const { head, merge, written } = record;
    if (merge?.conflicts) return { head, conflicts: merge.conflicts.map(asText) };
    if (await this.repository.isAncestor(commit, head)) return { head, conflicts: [] };
    await this.#save({ ...record, merge: { commit, conflicts: null } });

    const { tree, conflicts } = await this.#withIndex("index", async (git) => {
      await git.run(["reset", "-q", "--hard", head]);
      await git.run(["clean", "-q", "-fd"]);
      const options = ["--no-ff", "--no-commit", "--no-squash", "--no-autostash", "--no-verify-signatures"];
      const { failed, stderr } = await git.attempt(["merge", ...options, commit], { env: FALLBACK_IDENTITY });
      const conflicts = await unmergedPaths(git);
      if (failed && conflicts.length === 0) throw new Refusal("conflict", `git merge failed: ${clip(stderr, 1000)}`);
      await stageFiles(git, conflicts);
      await this.#checkOutSubmodules(git, {
        keep: (path, isCurrent) => isCurrent || written.some((file) => `${file}/`.startsWith(`${path}/`)),
      });
      return { tree: await writeTree(git), conflicts };
    });
    // With conflicts, this commit is only what the member's git shows. It has no merge to abort, and so cannot undo one.
    const merged = await this.#makeCommit(tree, [head, commit], message);
    const outcome = conflicts.length > 0 ? { head, merge: { commit, conflicts } } : { head: merged, merge: null };
    await this.#save({ ...record, ...outcome, tree, baseline: tree });
    if (this.branch) await this.repository.setBranch(this.branch, outcome.head);
    await this.#showMember(merged);
    return { head: outcome.head, conflicts: conflicts.map(asText) };
  }

  async unsavedWork(): Promise<UnsavedWork> {
    const record = await this.#load();
    const { work } = await this.#scan(record, "index");
    const changes = work.tree === record.tree ? [] : await differences(this.#git, "diff-tree", record.tree, work.tree);
    return {
      ...work,
      changed: changes.map(({ path }) => asText(path)),
      refs: await refsOnlyIn(this.#memberGit, this.repository),
    };
  }

  /** Removes the folder, whatever is in it. It is moved away first, so that a crash cannot leave half of it. */
  async discard(): Promise<void> {
    const { state } = this.layout;
    await mkdir(state, { recursive: true });
    if (existsSync(this.folder)) await rename(this.folder, join(state, newId("discarded")));
    await removeFolder(state);
    await discardLinkedWorktree(this.repository, this.folder);
  }

  #now = () => diskTime(this.layout.state);
  #save = (record: CheckoutRecord) => writeRecord(this.layout.state, record);

  async #read(): Promise<CheckoutRecord> {
    const { state } = this.layout;
    if (!existsSync(this.folder)) throw new Refusal("conflict", `The task's folder ${this.folder} is gone.`);
    linkOrigin(this.layout, this.repository.folders);
    return locks.run(state, async () => (await readRecord(state)) ?? this.#adopt());
  }

  /** The record, for whoever is about to change the checkout. */
  async #load(): Promise<CheckoutRecord> {
    const record = await this.#read();
    if (!record.merge || record.merge.conflicts) return record;
    // A merge was cut off halfway. The work had been committed before it began.
    await this.#withIndex("index", (git) => git.run(["reset", "-q", "--hard", record.head]));
    const undone = { ...record, baseline: record.tree, since: await this.#now(), merge: null };
    await this.#save(undone);
    return undone;
  }

  /** Git would overwrite an ignored file of the member's with one that a merge brings. Once committed, the two conflict. */
  async #commitClashingFiles(record: CheckoutRecord, incoming: string): Promise<CheckoutRecord> {
    if (record.merge || record.written.length === 0) return record;
    const written = new Set(record.written);
    const paths = (await differences(this.#git, "diff-tree", record.head, incoming)).map(({ path }) => path);
    const clashing = new Set(paths.filter((path) => written.has(path) && !record.copied.includes(path)));
    if (clashing.size === 0) return record;
    const tree = await this.#withIndex("index", async (git) => {
      await git.run(["read-tree", "--reset", "-i", record.tree]);
      await stageFiles(git, [...clashing]);
      return writeTree(git);
    });
    const head = await this.#makeCommit(tree, [record.head], "Track ignored files that other work tracks");
    return { ...record, head, tree, written: record.written.filter((path) => !clashing.has(path)) };
  }

  async #adopt(): Promise<CheckoutRecord> {
    const { record, finish } = await adoptLinkedWorktree(this.repository, this.layout, this.branch);
    await this.#makeHostGit(record.head);
    await this.#save(record);
    await finish();
    return record;
  }

  /** A filter may have tampered with it, so it is made afresh. Its index is kept, to spare reading every file again. */
  async #makeHostGit(head: string): Promise<void> {
    const { gitDir } = this.#git.place;
    const source = this.repository.folders;
    const files = { index: readPlainFile(join(gitDir, "index")) };
    await removeFolder(gitDir);
    const origin = linkOrigin(this.layout, source);
    await makePrivateGit(gitDir, { source, origin, head, isSparse: isPartialClone(source), files });
  }

  /** A git that was ended may have left the lock of its index behind. */
  #withIndex<T>(name: string, work: (git: Git) => Promise<T>): Promise<T> {
    const index = join(this.#git.place.gitDir, name);
    async function locked(git: Git): Promise<T> {
      for (const lock of [`${index}.lock`, `${index}-aside.lock`]) await rm(lock, { force: true });
      return work(git);
    }
    const git = this.#git.with({ env: { GIT_INDEX_FILE: index } });
    return locks.run(index, () => locked(git), this.repository.machine.signal);
  }

  #scan(record: CheckoutRecord, index: string): Promise<Scan> {
    return this.#withIndex(index, async (git) =>
      scanWork(git, this.repository, record, { git: this.#memberGit, index: await readIndex(this.#memberGit) }),
    );
  }

  async #makeCommit(tree: string, parents: string[], message: string, author?: string): Promise<string> {
    await importTree(this.#git, this.repository, tree, parents[0]);
    return this.repository.commit(tree, parents, message, author);
  }

  /** Moves the member's own HEAD to a commit of the host's. Whatever state the member has left its git in, no file changes. */
  async #showMember(commit: string): Promise<void> {
    await this.#memberGit.ask(["reset", "-q", commit]);
  }

  /** Each from the user's own copy of it. One that the user has not checked out stays empty, as it is for them. */
  async #checkOutSubmodules(git: Git, { keep }: { keep(path: string, isCurrent: boolean): boolean }): Promise<void> {
    for (const [path, { id }] of gitlinksIn(await readIndex(git))) {
      const [source, layout] = [
        submoduleSource(this.repository, asText(path)),
        submoduleLayout(this.layout, asText(path)),
      ];
      if (keep(path, (await readRecord(layout.state))?.head === id) || !isRealFolder(layout.folder)) continue;
      if (source && (await source.hasCommit(id))) await new Checkout(source, layout).resetTo(id);
    }
  }
}
