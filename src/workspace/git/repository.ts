import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Refusal } from "../../core/errors.ts";
import type { Machine } from "../machine.ts";
import { FALLBACK_IDENTITY, Git } from "./git.ts";
import { checkoutsAround, type GitFolders, gitFoldersAt, notARepository } from "./git-folders.ts";
import { clearRefLock } from "./locks.ts";

const UNDER_WAY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

const refOf = (branch: string) => `refs/heads/${branch}`;

/** The user's repository, as objects and refs. Nothing here reads a checkout's files, so no filter runs. */
export class Repository {
  /** It can write nothing. */
  readonly git: Git;
  /** It can add objects and move refs, but not change what the user's own git would run. */
  readonly writer: Git;

  constructor(
    readonly machine: Machine,
    readonly folders: GitFolders,
  ) {
    const { root, gitDir, commonDir } = folders;
    this.git = new Git(machine, { gitDir, writable: [], borrows: [root, commonDir] });
    this.writer = this.git.with({
      writable: [commonDir],
      readOnly: ["config", "hooks", "info", "modules"].map((name) => join(commonDir, name)),
    });
  }

  async head(): Promise<string> {
    const head = await this.git.resolve("HEAD");
    if (!head) throw new Refusal("invalid", "The workspace's repository has no commit yet. Make one first.");
    return head;
  }

  /** Null if HEAD is detached. */
  async currentBranch(): Promise<string | null> {
    return (await this.git.ask(["symbolic-ref", "-q", "HEAD"]))?.replace(/^refs\/heads\//, "") ?? null;
  }

  async findBranch(branch: string): Promise<string | undefined> {
    return this.git.ask(["show-ref", "--verify", "--hash", refOf(branch)]);
  }

  async tipOf(branch: string): Promise<string> {
    const tip = await this.findBranch(branch);
    if (!tip) throw new Refusal("conflict", `The branch ${branch} is gone. Put it back, or cancel the graph.`);
    return tip;
  }

  async hasCommit(commit: string): Promise<boolean> {
    return (await this.git.resolve(`${commit}^{commit}`)) !== undefined;
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return commit === of || (await this.git.ask(["merge-base", "--is-ancestor", commit, of])) !== undefined;
  }

  checkIsSettled(): void {
    const { root, gitDir } = this.folders;
    if (UNDER_WAY.some((name) => existsSync(join(gitDir, name))))
      throw new Refusal("conflict", `A merge, rebase, revert or cherry-pick is under way in ${root}. Finish it first.`);
  }

  /** Commits as the user if git knows who that is. No index, branch or file changes. */
  async commit(tree: string, parents: string[], message: string, author?: string): Promise<string> {
    const known = await this.git.ask(["config", "user.email"]);
    const env = { ...(!known && FALLBACK_IDENTITY), ...(author && { GIT_AUTHOR_NAME: author }) };
    const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
    return this.writer.run(args, { env, input: `${message}\n` });
  }

  async setBranch(branch: string, commit: string): Promise<void> {
    await this.#clearStaleLock(branch);
    await this.writer.run(["update-ref", refOf(branch), commit]);
  }

  /**
   * False if somebody else has moved it. Git compares and moves in one step, so a host that wakes cannot take it back. A lock on
   * a branch that `isUsers` is never removed, since the user's own git may hold it for any length of time.
   */
  async moveBranch(branch: string, from: string, to: string, { isUsers = false } = {}): Promise<boolean> {
    const checkout = await this.checkoutOf(branch);
    if (checkout) throw new Refusal("conflict", `${branch} is checked out in ${checkout}. Switch to another there.`);
    if (!isUsers) await this.#clearStaleLock(branch);
    const { failed, stderr } = await this.writer.attempt(["update-ref", "-m", "troupe merge", refOf(branch), to, from]);
    if (!failed) return true;
    const tip = await this.tipOf(branch);
    if (tip === from) throw new Refusal("conflict", `${branch} could not be moved: ${stderr.trim()}`);
    return tip === to;
  }

  /** It stays if it has moved on from that commit, or if somebody has it checked out. */
  async deleteBranch(branch: string, at: string): Promise<void> {
    if (await this.checkoutOf(branch)) return;
    await this.#clearStaleLock(branch);
    await this.writer.ask(["update-ref", "-d", refOf(branch), at]);
  }

  /** The folder in which a branch is checked out, or "". */
  checkoutOf(branch: string): Promise<string> {
    return this.git.run(["for-each-ref", "--format=%(worktreepath)", refOf(branch)]);
  }

  #clearStaleLock(branch: string): Promise<void> {
    return clearRefLock(join(this.folders.commonDir, refOf(branch)), this.machine.signal);
  }
}

export function repositoryAt(machine: Machine, root: string): Repository {
  const folders = gitFoldersAt(root);
  if (!folders) throw notARepository(root);
  return new Repository(machine, folders);
}

/** In git's spelling: with forward slashes, and one at the end unless it is empty. */
const prefixOf = (root: string, folder: string) =>
  `${relative(root, folder).split(sep).join("/")}/`.replace(/^\/$/, "");

/**
 * The repository that a workspace belongs to, and the workspace's path in it. A `.git` in a folder whose files an outer
 * repository tracks is passed over, since a member could have made it.
 */
export async function findRepository(machine: Machine, workspace: string) {
  const [outermost, ...inner] = checkoutsAround(workspace).reverse();
  if (!outermost) throw notARepository(workspace);
  let repository = new Repository(machine, outermost);
  for (const folders of inner) {
    const path = prefixOf(repository.folders.root, folders.root).slice(0, -1);
    if ((await repository.git.ask(["cat-file", "-t", `HEAD:${path}`])) !== "tree")
      repository = new Repository(machine, folders);
  }
  return { repository, prefix: prefixOf(repository.folders.root, workspace) };
}
