import { readdirSync, statSync } from "node:fs";
import { rename, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { asText, type Difference, differences, GITLINK } from "../git/changes.ts";
import { Git, gitFailure, nulTerminated } from "../git/git.ts";
import { readPlainFile } from "../git/git-folders.ts";
import { withIndexLock } from "../git/locks.ts";
import { makePrivateGit } from "../git/private-git.ts";
import type { Repository } from "../git/repository.ts";
import { withScratch } from "../processes/scratch.ts";
import { gitFoldersIn, hostPathsIn } from "../sandbox/protected-paths.ts";
import { setEntries } from "./snapshot.ts";

// The user's own checkout. Git that reads or writes its files runs filters, which a member may have written. So it works in
// a private git folder with a copy of the index, and can never write to the user's `.git`.

/** Runs work with a git that sees the checkout as the user's does, and cannot change it. */
export const withPrivateGit = <T>(repository: Repository, work: (git: Git) => Promise<T>): Promise<T> =>
  withScratch(async (gitDir) => {
    const { machine, folders: source } = repository;
    const indexes = readdirSync(source.gitDir).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
    const times = statSync(join(source.gitDir, "index"), { throwIfNoEntry: false });
    await makePrivateGit(gitDir, {
      source,
      origin: source.commonDir,
      head: (await repository.git.resolve("HEAD")) ?? "ref: refs/heads/unborn",
      isSparse: true,
      files: Object.fromEntries(indexes.map((name) => [name, readPlainFile(join(source.gitDir, name))])),
    });
    // Git tells by the index's own time which files may have changed too quickly for theirs to show it.
    if (times) await utimes(join(gitDir, "index"), times.atime, times.mtime);
    return work(new Git(machine, { gitDir, workTree: source.root, writable: [gitDir], borrows: [source.commonDir] }));
  });

/**
 * `work` changes a copy of the index, the copy replaces the index, and `settle` moves the refs. In this order a crash leaves
 * the change staged. In the other it would leave its reversal staged, for the user's next commit to take.
 */
function changeIndex(repository: Repository, work: (git: Git) => Promise<unknown>, settle: () => Promise<unknown>) {
  const index = join(repository.folders.gitDir, "index");
  async function change(): Promise<void> {
    await withPrivateGit(repository, async (git) => {
      await work(git);
      const changed = readPlainFile(join(git.place.gitDir, "index"));
      if (!changed) throw new Refusal("conflict", "git left no index.");
      await writeFile(`${index}.troupe`, changed, { flush: true });
    });
    await rename(`${index}.troupe`, index);
    await settle();
  }
  return withIndexLock(index, change, repository.machine.signal);
}

/** Once the files have changed, the refs must follow, even if the caller has left. */
const uncancellable = ({ writer, machine }: Repository) => new Git({ ...machine, signal: undefined }, writer.place);

/** Lets git write the checkout's files. What the host runs stays closed, unless `changed` is to change it anyway. */
async function openingFiles(git: Git, { folders: { root, commonDir } }: Repository, changed: string[] = []) {
  const closed = hostPathsIn(git.machine.settings, root).filter(
    (path) => !changed.some((file) => isWithin(path, join(root, file))),
  );
  return git.with({
    writable: [git.place.gitDir, root],
    readOnly: [commonDir, ...closed, ...(await gitFoldersIn(root))],
  });
}

/** The files with changes that are in no commit. */
export const uncommittedFiles = (repository: Repository) =>
  withPrivateGit(repository, async (git) =>
    (await git.list(["status", "--porcelain", "-z", "--no-renames", "-unormal"])).map((line) => line.slice(3)),
  );

export class HeadMoved extends Error {}

/** Those of the incoming files that are on disk already, as the entries that the index will have for them. */
async function alreadyWritten(git: Git, incoming: Difference[]) {
  const entries = incoming
    .filter(({ letter, mode }) => letter !== "D" && mode !== GITLINK)
    .map(({ mode, after, path }) => ({ mode, id: after, path }));
  const aside = git.with({ env: { GIT_INDEX_FILE: join(git.place.gitDir, "incoming-index") } });
  await setEntries(aside, entries);
  await aside.ask(["update-index", "-q", "--refresh"]);
  const others = new Set((await differences(aside, "diff-files")).map(({ path }) => path));
  return entries.filter(({ path }) => !others.has(path));
}

/**
 * A fast-forward that was cut off has written some of its files, and git takes them for the user's own. Once they are staged it
 * leaves them as they are. False if there are none, or if staging them has displaced something that the user had staged.
 */
async function stageAlreadyWritten(git: Git, incoming: Difference[]): Promise<boolean> {
  const staged = async () =>
    (await differences(git, "diff-index", "--cached", "HEAD", "--")).map((change) => JSON.stringify(change));
  const [written, before] = [await alreadyWritten(git, incoming), await staged()];
  await setEntries(git, written);
  const after = new Set(await staged());
  return written.length > 0 && before.every((change) => after.has(change));
}

/** Moves the checked-out branch, with its files. Git refuses if that would overwrite anything uncommitted. */
export async function fastForward(repository: Repository, branch: string | null, from: string, to: string) {
  const incoming = await differences(repository.git, "diff-tree", from, to);
  const changed = incoming.map(({ path }) => asText(path));
  const merge = ["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", to];
  await changeIndex(
    repository,
    async (git) => {
      if ((await git.resolve("HEAD")) !== from || (await repository.currentBranch()) !== branch) throw new HeadMoved();
      const writer = await openingFiles(git, repository, changed);
      const { failed, stderr } = await writer.attempt(merge);
      if (!failed) return;
      if (!(await stageAlreadyWritten(git, incoming))) throw gitFailure("merge", stderr);
      await writer.run(merge);
    },
    async () => {
      const input = `update HEAD ${to} ${from}\nupdate ORIG_HEAD ${from}\n`;
      const move = ["update-ref", "-m", "troupe land", "--stdin"];
      const { failed, stderr } = await uncancellable(repository).attempt(move, { input });
      if (failed) throw gitFailure("update-ref", `its changes are staged, but the branch has not moved. ${stderr}`);
    },
  );
}

/** Moves the checked-out branch to a commit whose changes are on disk already. Only these paths change in the index. */
export const advanceTo = (repository: Repository, from: string | undefined, to: string, paths: string[]) =>
  changeIndex(
    repository,
    (git) =>
      git.run(["reset", "-q", to, "--pathspec-from-file=-", "--pathspec-file-nul"], { input: nulTerminated(paths) }),
    () => uncancellable(repository).run(["update-ref", "-m", "troupe sync", "HEAD", to, from ?? ""]),
  );

/** For a linked worktree that was made with no files. */
export const checkOutFiles = (worktree: Repository) =>
  changeIndex(
    worktree,
    async (git) => (await openingFiles(git, worktree)).run(["reset", "-q", "--hard"]),
    async () => {},
  );
