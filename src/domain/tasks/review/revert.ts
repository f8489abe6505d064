import { Refusal } from "../../../core/errors.ts";
import { quote, someOf } from "../../../core/text.ts";
import { commitMessage } from "../../../workspace/git/commit-message.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import { graphNamed, updateGraph } from "../graphs/graphs.ts";
import { trialCheckout } from "../graphs/worktree-names.ts";
import { baseOf } from "./graph-changes.ts";
import type { Landing } from "./user-branch.ts";
import { commitAsUser, landings, moveUserBranch, targetInWords, treeOf } from "./user-branch.ts";

/** Where the user's branch was before. Store format 9 did not record it, but its landing was a fast-forward or a merge. */
async function commitBefore({ steps, graph, repository }: Landing, landed: string): Promise<string> {
  if (graph.landed_from) return graph.landed_from;
  const subject = await repository.git.run(["log", "-1", "--format=%s", "--no-show-signature", landed]);
  const before =
    subject === `Merge ${graph.branch}`
      ? `${landed}^1`
      : landed === (await repository.findBranch(graph.branch)) && (await baseOf(steps, graph, repository));
  if (!before) throw new Refusal("conflict", `${graph.name} was merged by hand, so revert it by hand.`);
  return before;
}

/** Merges in a commit that undoes the landing, so that the user's later changes stay. */
async function revertingCommit(landing: Landing, landed: string, head: string): Promise<string> {
  const { steps, graph, repository } = landing;
  const target = targetInWords(landing);
  if (!(await repository.isAncestor(landed, head)))
    throw new Refusal("conflict", `${target} no longer holds ${landed.slice(0, 10)}, so there is nothing to revert.`);
  const undoing = await repository.commit(
    await treeOf(repository, await commitBefore(landing, landed)),
    [landed],
    "Undo",
  );
  const trial = trialCheckout(steps.services, repository, `${graph.branch}--landing`);
  try {
    await trial.create(head);
    const { head: merged, conflicts } = await trial.merge(undoing, "Undo");
    if (conflicts.length > 0)
      throw new Refusal(
        "conflict",
        `Later commits on ${target} have changed the same lines of ${someOf(conflicts)}. Nothing was changed. Revert it by hand.`,
      );
    const tree = await treeOf(repository, merged);
    if (tree === (await treeOf(repository, head))) return head;
    return await commitAsUser(
      landing,
      tree,
      [head],
      commitMessage(`Revert ${quote(graph.name)}`, `This undoes what ${landed} landed.`),
    );
  } finally {
    await trial.discard();
  }
}

/** Undoes a landed graph with a new commit on the branch that it landed on. No check holds that up. */
export function revert(steps: StepwiseContext, id: string) {
  async function revertNow() {
    const graph = await graphNamed(steps, id);
    const { branch, landed, landed_branch: target } = graph;
    if (!branch || !landed)
      throw new Refusal("conflict", `${graph.name} has not landed, so there is nothing to revert.`);
    if (graph.reverted) return { graph, warnings: [] };
    const repository = repositoryOf(machineOf(steps), graph);
    const landing: Landing = {
      steps,
      graph: { ...graph, branch },
      repository,
      target: target ?? (await repository.currentBranch()),
      warnings: [],
    };
    const { to: reverted } = await moveUserBranch(landing, (head) => revertingCommit(landing, landed, head));
    return {
      graph: await steps.change((context) => updateGraph(context, id, { reverted })),
      warnings: landing.warnings,
    };
  }
  return landings.run(id, revertNow, steps.signal);
}
