import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Refusal } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { Slots } from "../../core/slots.ts";
import { clip, slugify } from "../../core/text.ts";
import type { Git } from "../../workspace/git/git.ts";
import { FALLBACK_IDENTITY } from "../../workspace/git/git.ts";
import type { Services } from "../scope.ts";

// The git work behind graphs. Only `fastForward` touches the user's checkout.

export const branchFor = (name: string, id: string) => `troupe/${slugify(name, 40) || "work"}-${id.slice(-6)}`;

export const worktreeFor = ({ worktrees }: Settings, branch: string) =>
  join(worktrees, branch.replace(/^troupe\//, ""));

/**
 * Where this host merges. On PostgreSQL no other uses it: one that was frozen goes on with its git commands when it wakes,
 * and would spoil the merge of the host that took over.
 */
export const trialWorktree = ({ settings, store }: Services, branch: string) =>
  worktreeFor(settings, store.cluster ? `${branch}--${store.hostId ?? "cli"}` : branch);

export async function repositoryAt(git: Git): Promise<{ head: string; prefix: string }> {
  await git.checkIsRepository();
  const head = await git.resolve("HEAD");
  if (!head) throw new Refusal("invalid", "The workspace's repository has no commit yet. Make one first.");
  return { head, prefix: await git.run(["rev-parse", "--show-prefix"]) };
}

export async function tipOf(git: Git, branch: string): Promise<string> {
  const tip = await git.resolve(`refs/heads/${branch}`);
  if (!tip) throw new Refusal("conflict", `The branch ${branch} is gone. Put it back, or cancel the graph.`);
  return tip;
}

export const isAncestor = async (git: Git, commit: string, of: string) =>
  (await git.ask(["merge-base", "--is-ancestor", commit, of])) !== undefined;

const register = new Slots(1);
const RETRY_MS = 500;

/** Git trips over a worktree that another git is halfway through making. That may be another host's, hence the second try. */
const alone = <T>(work: () => Promise<T>) => register.during(() => work().catch(() => setTimeout(RETRY_MS).then(work)));

/** For a path that no member has worked in. What a crash left there is replaced. */
export const addWorktree = (git: Git, path: string, commit: string, branch: string | null) =>
  alone(async () => {
    await rm(path, { recursive: true, force: true });
    await git.ask(["worktree", "remove", "-f", "-f", path]);
    await git.run([
      "worktree",
      "add",
      "-q",
      "-f",
      ...(branch ? ["--no-track", "-B", branch] : ["--detach"]),
      path,
      commit,
    ]);
  });

/** Git refuses if the worktree holds anything uncommitted, and its branch then stays too. */
export const removeWorktree = (git: Git, path: string, merged: { branch: string; at: string } | undefined) =>
  alone(async () => {
    const isRemoved = (await git.ask(["worktree", "remove", path])) !== undefined;
    if (isRemoved && merged) await git.ask(["update-ref", "-d", `refs/heads/${merged.branch}`, merged.at]);
  });

export const discardWorktree = (git: Git, path: string) => alone(() => git.ask(["worktree", "remove", "-f", path]));

/** Those of every host that has merged into this branch. */
export async function discardTrials(git: Git, settings: Settings, branch: string): Promise<void> {
  const name = basename(worktreeFor(settings, branch));
  for (const [, path = ""] of (await git.run(["worktree", "list", "--porcelain"])).matchAll(/^worktree (.+)$/gm))
    if (basename(path) === name || basename(path).startsWith(`${name}--host_`)) await discardWorktree(git, path);
}

/** False if somebody else has moved it. Git compares and moves in one step, so a host that wakes cannot take it back. */
export const moveBranch = (git: Git, branch: string, from: string, to: string) =>
  alone(async () => {
    const ref = `refs/heads/${branch}`;
    const checkout = await git.run(["for-each-ref", "--format=%(worktreepath)", ref]);
    if (checkout) throw new Refusal("conflict", `${branch} is checked out in ${checkout}. Switch to another there.`);
    await git.run(["update-ref", ref, to, from]).catch(async (error) => {
      if ((await tipOf(git, branch)) === from) throw error;
    });
    return (await tipOf(git, branch)) === to;
  });

/** Commits all that git does not ignore, finishing a merge if one is under way. */
export async function commitAll(git: Git, message: string, author?: string): Promise<string> {
  const [head, merging] = [await git.run(["rev-parse", "HEAD"]), await git.resolve("MERGE_HEAD")];
  const tree = await git.stage([]);
  if (!merging && tree === (await git.resolve("HEAD^{tree}"))) return head;
  const commit = await git.commit(tree, merging ? [head, merging] : [head], message, author);
  await git.run(["reset", "-q", commit]);
  return commit;
}

/** Merges into the files without committing, and returns those that conflict. */
export async function startMerge(git: Git, commit: string): Promise<string[]> {
  const unmerged = async () =>
    (await git.run(["diff", "--name-only", "--diff-filter=U", "-z"])).split("\0").filter(Boolean);
  if (await git.resolve("MERGE_HEAD")) return unmerged();
  const options = ["--no-ff", "--no-commit", "--no-squash", "--no-verify-signatures", "--no-rerere-autoupdate"];
  const { failed, stderr } = await git.attempt(["merge", ...options, commit], { env: FALLBACK_IDENTITY });
  const conflicts = await unmerged();
  if (failed && conflicts.length === 0) throw new Refusal("conflict", `git merge failed: ${clip(stderr, 1000)}`);
  return conflicts;
}

export async function stillConflicted(git: Git, paths: string[]): Promise<string[]> {
  const found = paths.length > 0 && (await git.ask(["grep", "-l", "-z", "-E", "^(<{7}|>{7}) ", "--", ...paths]));
  return found ? [...new Set(found.split("\0").filter(Boolean))] : [];
}

/** Merges two commits in a worktree that only the host uses. Ignored files, such as installed packages, stay between uses. */
export async function trialMerge(
  git: Git,
  trial: { path: string; git: Git },
  onto: string,
  commit: string,
  message: string,
) {
  if (
    (await trial.git.ask(["rev-parse", "--show-prefix"])) === "" &&
    (await trial.git.ask(["reset", "-q", "--hard", onto])) !== undefined
  ) {
    await trial.git.run(["clean", "-q", "-ffd"]);
  } else await addWorktree(git, trial.path, onto, null);
  const conflicts = await startMerge(trial.git, commit);
  return { conflicts, merged: conflicts.length > 0 ? undefined : await commitAll(trial.git, message) };
}

/** Git refuses if this would overwrite anything uncommitted. */
export const fastForward = (git: Git, commit: string) =>
  git.run(["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit]);
