import { Refusal } from "../../../core/errors.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import type { Graph } from "../graphs/graphs.ts";
import { checkStatus, updateGraph } from "../graphs/graphs.ts";
import type { PlannedNode } from "../graphs/plan.ts";
import { forgeJobOf } from "../graphs/pull-request-view.ts";
import { reopenGraph } from "./change-requests.ts";
import { authorsIn, sameHands } from "./comment-authors.ts";

/** A task in which the host merges a commit in. The last author is woken only by a conflict or a failed check. */
export async function mergeTask(
  context: TeamContext,
  graph: Graph,
  commit: string,
  subject: string,
): Promise<PlannedNode> {
  const [latest] = await authorsIn(context, graph);
  return {
    ...{ key: `merge-${commit.slice(0, 7)}`, subject, mutates: true, merges: commit, revises: latest?.id },
    description: "The host has merged it into the task's folder. The two sides must work together.",
    ...(await sameHands(context, latest)),
  };
}

/** Has the team merge the branch that a graph is to land on into its own, as after a conflict on landing. */
export async function catchUp(steps: StepwiseContext, graph: Graph): Promise<Graph> {
  checkStatus(graph, "completed");
  if (graph.landed || !graph.branch)
    throw new Refusal("conflict", `${graph.name} has nothing to land, so it need not catch up.`);
  if ((await forgeJobOf(steps, graph))?.pull)
    throw new Refusal("conflict", `${graph.name} has a pull request, which follows its base by itself.`);
  const repository = repositoryOf(machineOf(steps), graph);
  const target = graph.lands_on ?? graph.base_branch;
  const commit = target ? await repository.tipOf(target) : await repository.head();
  if (await repository.isAncestor(commit, await repository.tipOf(graph.branch))) return graph;
  const task = await mergeTask(steps, graph, commit, `Merge ${target ?? "HEAD"} into the graph's branch`);
  return steps.change(async (context) => {
    await reopenGraph(context, graph, [task], `${graph.name} is catching up with ${target ?? "HEAD"}.`);
    return updateGraph(context, graph.id, { base: commit });
  });
}
