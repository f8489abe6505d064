import { readdirSync, statSync } from "node:fs";
import { open, rename, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { KeyedLock } from "../../core/semaphore.ts";
import { asText, differences } from "../git/changes.ts";
import { Git, nulTerminated } from "../git/git.ts";
import { readPlainFile } from "../git/git-folders.ts";
import { makePrivateGit } from "../git/private-git.ts";
import type { Repository } from "../git/repository.ts";
import { withScratch } from "../processes/scratch.ts";
import { gitFoldersIn, hostPathsIn } from "../sandbox/protected-paths.ts";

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

const checkouts = new KeyedLock();

/** Holds the index's lock as git would. `work` changes the copy, `settle` moves the refs, and the copy replaces the index. */
function changeIndex(repository: Repository, work: (git: Git) => Promise<unknown>, settle: () => Promise<unknown>) {
  const index = join(repository.folders.gitDir, "index");
  async function change(): Promise<void> {
    const lock = await open(`${index}.lock`, "wx").catch((error) => {
      if (codeOf(error) !== "EEXIST") throw error;
      throw new Refusal("conflict", `Another git is at work there. If none is, remove ${index}.lock.`).because(error);
    });
    try {
      await withPrivateGit(repository, async (git) => {
        await work(git);
        const changed = readPlainFile(join(git.place.gitDir, "index"));
        if (!changed) throw new Refusal("conflict", "git left no index.");
        await lock.writeFile(changed);
        await lock.sync();
      }).finally(() => lock.close());
      await settle();
      await rename(`${index}.lock`, index);
    } catch (error) {
      await rm(`${index}.lock`, { force: true });
      throw error;
    }
  }
  return checkouts.run(index, change, repository.machine.signal);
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

/** Moves the checked-out branch, with its files. Git refuses if that would overwrite anything uncommitted. */
export async function fastForward(repository: Repository, branch: string | null, from: string, to: string) {
  const changed = (await differences(repository.git, "diff-tree", from, to)).map(({ path }) => asText(path));
  await changeIndex(
    repository,
    async (git) => {
      if ((await git.resolve("HEAD")) !== from || (await repository.currentBranch()) !== branch) throw new HeadMoved();
      const merge = [
        "merge",
        "-q",
        "--ff-only",
        "--no-autostash",
        "--no-overwrite-ignore",
        "--no-verify-signatures",
        to,
      ];
      await (await openingFiles(git, repository, changed)).run(merge);
    },
    async () => {
      const input = `update HEAD ${to} ${from}\nupdate ORIG_HEAD ${from}\n`;
      await uncancellable(repository).run(["update-ref", "-m", "troupe land", "--stdin"], { input });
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
