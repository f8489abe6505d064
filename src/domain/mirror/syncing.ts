import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import type { Git } from "../../workspace/git/git.ts";
import { changesView } from "../../workspace/git/git.ts";

const MIRROR = [".squad", ".agentweaver/context"];

export const syncView = z.object({
  branch: z.string().nullable(),
  changes: changesView,
  fingerprint: z.string().describe("Names exactly these changes. sync_commit takes it."),
});

/** The tree that a commit of the mirror alone would have, and how it differs from the last commit. */
export async function mirrorChanges(git: Git) {
  await git.checkIsRepository();
  const head = await git.resolve("HEAD");
  const base = head ?? (await git.run(["mktree"]));
  const tree = await git.treeWith(base, MIRROR);
  const changes = await git.changes(base, tree);
  const branch = (await git.ask(["symbolic-ref", "--short", "-q", "HEAD"])) ?? null;
  const fingerprint = digest(`${branch}\n${await git.run(["diff-tree", "-r", base, tree])}`).slice(0, 16);
  return {
    head,
    tree,
    view: {
      branch,
      fingerprint,
      changes,
    },
  };
}

export async function commitMirror(
  git: Git,
  fingerprint: string,
  message: string,
): Promise<{ commit: string; files: number }> {
  const { head, tree, view } = await mirrorChanges(git);
  if (view.fingerprint !== fingerprint)
    throw new Refusal("conflict", "The team's files have changed since they were shown. Look at them again.");
  if (view.changes.length === 0) throw new Refusal("conflict", "There is nothing to commit.");
  await git.checkIsSettled();
  const commit = await git.commit(tree, head ? [head] : [], message);
  // The index goes first, since it may be locked. Only the committed paths change in it.
  await git.run(["reset", "-q", commit, "--pathspec-from-file=-", "--pathspec-file-nul"], {
    input: view.changes.map(({ path }) => `${path}\0`).join(""),
  });
  await git.run(["update-ref", "-m", "troupe sync", "HEAD", commit, head ?? ""]);
  return { commit, files: view.changes.length };
}
