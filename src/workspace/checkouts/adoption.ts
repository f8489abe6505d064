import { join } from "node:path";
import { readPlainFile } from "../git/git-folders.ts";
import type { Repository } from "../git/repository.ts";
import { removeFolder } from "../processes/scratch.ts";
import { unmergedPaths } from "./conflicts.ts";
import type { Layout } from "./layout.ts";
import { registrationOf } from "./linked-worktrees.ts";
import { makeMemberGit } from "./member-git.ts";
import { freshRecord } from "./record.ts";

/**
 * Store format 9 gave each attempt a linked worktree, and kept no record. This turns one into a private clone, in which every
 * change counts as the member's. `finish` takes it off the user's list of worktrees, once the record has been saved.
 */
export async function adoptLinkedWorktree(repository: Repository, layout: Layout, branch: string | null) {
  const registration = registrationOf(repository, layout.folder);
  const gitDir = registration ?? join(layout.folder, ".git");
  const commitIn = (name: string) => /^[\da-f]+$/m.exec(String(readPlainFile(join(gitDir, name)) ?? ""))?.[0];
  const [index, merging] = [join(gitDir, "index"), commitIn("MERGE_HEAD")];
  const head = branch ? await repository.tipOf(branch) : (commitIn("HEAD") ?? (await repository.head()));
  const tree = await repository.git.run(["rev-parse", "--verify", `${head}^{tree}`]);
  const merge = merging
    ? { commit: merging, conflicts: await unmergedPaths(repository.git.with({ env: { GIT_INDEX_FILE: index } })) }
    : null;
  const record = { ...freshRecord(head, tree, 0), merge };
  if (!registration) return { record, finish: async () => {} };
  await makeMemberGit(repository, layout, { commit: head, branch, index });
  return { record, finish: () => removeFolder(registration) };
}
