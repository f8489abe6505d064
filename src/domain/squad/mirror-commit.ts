import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { readIndex, stageFiles, stageTracked, untrackedFiles, writeTree } from "../../workspace/checkouts/snapshot.ts";
import { advanceTo, withPrivateGit } from "../../workspace/checkouts/user-checkout.ts";
import { changesBetween, changesView } from "../../workspace/git/changes.ts";
import type { Git } from "../../workspace/git/git.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { importTree } from "../../workspace/git/transfer.ts";

const MIRROR = [".squad", ".agentweaver/context"];

export const syncView = z.object({
  branch: z.string().nullable(),
  changes: changesView,
  fingerprint: z.string().describe("Names exactly these changes. sync_commit takes it."),
});

interface Workspace {
  repository: Repository;
  prefix: string;
}

/** The tree that a commit of the mirror alone would have, and how it differs from the last commit. */
async function compareMirror(git: Git, { repository, prefix }: Workspace) {
  const paths = MIRROR.map((path) => prefix + path);
  const [head, users] = [await git.resolve("HEAD"), await readIndex(git, paths)];
  const base = head ?? (await git.run(["mktree"]));
  await git.run(["read-tree", "--no-sparse-checkout", base]);
  await stageTracked(git, users, paths);
  const added = await untrackedFiles(git, "visible", paths);
  await stageFiles(
    git,
    added.filter((path) => !path.endsWith("/")),
  );
  const tree = await writeTree(git);
  const changes = (await changesBetween(git, base, tree)).map((it) => ({ ...it, path: it.path.slice(prefix.length) }));
  const branch = await repository.currentBranch();
  const fingerprint = digest(`${branch}\n${await git.run(["diff-tree", "-r", base, tree])}`).slice(0, 16);
  return { head, tree, view: { branch, fingerprint, changes } };
}

export const mirrorChanges = (workspace: Workspace) =>
  withPrivateGit(workspace.repository, async (git) => (await compareMirror(git, workspace)).view);

export function commitMirror(workspace: Workspace, fingerprint: string, message: string) {
  const { repository, prefix } = workspace;
  return withPrivateGit(repository, async (git) => {
    const { head, tree, view } = await compareMirror(git, workspace);
    if (view.fingerprint !== fingerprint)
      throw new Refusal("conflict", "The team's files have changed since they were shown. Look at them again.");
    if (view.changes.length === 0) throw new Refusal("conflict", "There is nothing to commit.");
    repository.checkIsSettled();
    await importTree(git, repository, tree, head);
    const commit = await repository.commit(tree, head ? [head] : [], message);
    const paths = view.changes.map(({ path }) => prefix + path);
    await advanceTo(repository, head, commit, paths);
    return { commit, files: paths.length };
  });
}
