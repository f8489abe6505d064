import { Refusal } from "../../../core/errors.ts";
import { KeyedLock } from "../../../core/semaphore.ts";
import { fastForward, HeadMoved } from "../../../workspace/checkouts/user-checkout.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import { signCommit, wantsSignature } from "../../../workspace/git/signing.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import type { Graph } from "../graphs/graphs.ts";

// Adding a commit to one of the user's own branches, as landing and reverting do.

export interface Landing {
  steps: StepwiseContext;
  graph: Graph & { branch: string };
  repository: Repository;
  /** The branch that takes the commit, or null for a detached HEAD. */
  target: string | null;
  warnings: string[];
}

/** One landing or revert of a graph at a time. */
export const landings = new KeyedLock();

/** How often to start again because the user's branch moved while the commit was being made. */
const TRIES = 3;

export const targetInWords = ({ target }: Landing) => target ?? "the detached HEAD";

export const treeOf = ({ git }: Repository, commit: string) => git.run(["rev-parse", `${commit}^{tree}`]);

/** A commit in the user's name, signed if their git settings ask for that and it can be done. */
export async function commitAsUser(
  { repository, warnings }: Landing,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const commit = await repository.commit(tree, parents, message);
  if (!(await wantsSignature(repository))) return commit;
  return signCommit(repository, commit).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    warnings.push(
      `commit.gpgsign is set, but the commit is not signed, because ${error.message.replace(/\.?$/, ".")} To sign it: git commit --amend --no-edit -S`,
    );
    return commit;
  });
}

/** False if the branch is no longer at `from`. */
async function advance(landing: Landing, from: string, to: string): Promise<boolean> {
  const { repository, target } = landing;
  if (target && target !== (await repository.currentBranch()))
    return repository.moveBranch(target, from, to, { isUsers: true });
  try {
    repository.checkIsSettled();
    await fastForward(repository, target, from, to);
    return true;
  } catch (error) {
    if (error instanceof HeadMoved) return false;
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, `It could not be committed on ${targetInWords(landing)}. ${error.message}`).because(
      error,
    );
  }
}

/** Moves the branch to the commit that `make` gives for its head. Returns where it was, and where it is. */
export async function moveUserBranch(landing: Landing, make: (head: string) => Promise<string>) {
  const { repository, target } = landing;
  for (let tries = 0; tries < TRIES; tries++) {
    const from = target ? await repository.tipOf(target) : await repository.head();
    const to = await make(from);
    if (to === from || (await advance(landing, from, to))) return { from, to };
  }
  throw new Refusal("conflict", `${targetInWords(landing)} keeps moving, so nothing was changed. Try again.`);
}
