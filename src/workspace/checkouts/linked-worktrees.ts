import { existsSync, readdirSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { KeyedLock } from "../../core/semaphore.ts";
import { readPlainFile } from "../git/git-folders.ts";
import { type Repository, repositoryAt } from "../git/repository.ts";
import { removeFolder } from "../processes/scratch.ts";
import { checkOutFiles } from "./user-checkout.ts";

// A member's standing worktree is a linked one, so that the user can commit there. Store format 9 made them for tasks too.

/** The folder in the user's `.git` that registers a linked worktree. The worktree's own `.git` is not trusted to say. */
export function registrationOf({ folders }: Repository, worktree: string): string | undefined {
  const all = join(folders.commonDir, "worktrees");
  return (existsSync(all) ? readdirSync(all) : [])
    .map((name) => join(all, name))
    .find((entry) => resolve(entry, String(readPlainFile(join(entry, "gitdir"))).trim()) === join(worktree, ".git"));
}

/** Git trips over a worktree that another git is halfway through registering. */
const registries = new KeyedLock();

export async function addLinkedWorktree(repository: Repository, folder: string, branch: string, commit: string) {
  const { writer, machine, folders } = repository;
  await mkdir(folder, { recursive: true });
  const git = writer.with({ writable: [...writer.place.writable, folder] });
  await registries.run(folders.commonDir, () =>
    git.run(["worktree", "add", "-q", "--no-checkout", "--no-track", "-b", branch, folder, commit]),
  );
  await checkOutFiles(repositoryAt(machine, folder));
}

/** Removes a worktree with whatever is in it. */
export async function discardLinkedWorktree(repository: Repository, folder: string): Promise<void> {
  const registration = registrationOf(repository, folder);
  await removeFolder(folder);
  if (registration) await removeFolder(registration);
}
