import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../git/git.ts";
import { readPlainFile } from "../git/git-folders.ts";
import { isPartialClone, makePrivateGit } from "../git/private-git.ts";
import type { Repository } from "../git/repository.ts";
import { removeFolder } from "../processes/scratch.ts";
import { type Layout, linkOrigin } from "./layout.ts";

// The `.git` inside a private checkout. It is there for the member, and for whatever an install script does to it.

export const memberGit = (hostGit: Git, { folder, top }: Layout) =>
  hostGit.with({ gitDir: join(folder, ".git"), writable: [top], env: {} });

interface Start {
  commit: string;
  branch: string | null;
  /** The file to take its index from. */
  index: string;
}

/** Makes it afresh, with the user's branches and tags to look at. */
export async function makeMemberGit(repository: Repository, layout: Layout, { commit, branch, index }: Start) {
  const { git, folders: source } = repository;
  const [gitDir, draft] = [join(layout.folder, ".git"), join(layout.state, "member-git")];
  const format = "--format=%(objectname) %(refname)";
  const refs = await git.run(["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]);
  const content = readPlainFile(index);
  // It is made where no member can put a link in its way, and then moved.
  await removeFolder(draft);
  await makePrivateGit(draft, {
    source,
    origin: linkOrigin(layout, source),
    head: branch ? `ref: refs/heads/${branch}` : commit,
    isSparse: isPartialClone(source),
    files: {
      index: content,
      "packed-refs": refs && `${refs}\n`,
      ...(branch && { [`refs/heads/${branch}`]: `${commit}\n` }),
    },
    // The member's commits never leave the folder, and the keys that would sign them are closed to it.
    settings: [
      ...["[user]", "name = Troupe", "email = troupe@localhost"],
      ...["[commit]", "gpgsign = false", "[tag]", "gpgsign = false", "[gc]", "auto = 0"],
    ],
  });
  await removeFolder(gitDir);
  await rename(draft, gitDir);
}

/** The stash and the branches that hold commits which the user's repository does not have. */
export async function refsOnlyIn(git: Git, repository: Repository): Promise<string[]> {
  if (!existsSync(git.place.gitDir)) return [];
  const input = await git.ask(["for-each-ref", "--format=%(objectname) %(refname:short)", "refs/heads", "refs/stash"]);
  if (!input) return [];
  const found = await repository.git.run(["cat-file", "--batch-check=%(objectname) %(rest)"], { input: `${input}\n` });
  return input.split("\n").flatMap((line) => {
    const [id, name = ""] = line.split(" ");
    return found.includes(`${id} missing`) ? name : [];
  });
}
