import { z } from "zod";
import * as field from "../../../core/fields.ts";
import { resolutions } from "../../../core/vocabulary.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import { owner, teamOperation } from "../../kernel/operation.ts";
import { draftSubject } from "../../tasks/graphs/drafts.ts";
import { graphControl } from "../../tasks/graphs/graph-control.ts";
import { graphNamed, nodeById, updateGraph } from "../../tasks/graphs/graphs.ts";
import { concludeIfOver } from "../../tasks/graphs/ready-queues.ts";
import { teamOfTask, viewTaskById } from "../../tasks/task-lookup.ts";
import { taskView } from "../../tasks/task-view.ts";
import { cancelGraph, resolveNode } from "./interventions.ts";

export const graphCancel = graphControl(
  "graph_cancel",
  "Stop a graph for good. Its branch and its unmerged worktrees stay. For one that was sent back with changes, only those are cancelled.",
  ["draft", "running", "paused", "failed"],
  async (context, graph) => {
    await withdrawApproval(context, draftSubject(graph));
    const cancelled = await cancelGraph(context, graph);
    if (graph.completed_at === null) return cancelled;
    // What was finished before the changes were asked for can still be landed.
    await concludeIfOver(context, await updateGraph(context, graph.id, { status: "running" }));
    return graphNamed(context, graph.id);
  },
);

export const taskResolve = teamOperation({
  name: "task_resolve",
  description:
    "Step in on a graph's node: retry it in its worktree, restart it in a new one, accept its worktree as it stands (it is still checked), fail it, or skip it so that later nodes go on.",
  allow: owner,
  teamOf: teamOfTask,
  input: z.object({
    task_id: field.reference,
    resolution: z.enum(resolutions),
    comment: z.string().max(8000).optional().describe("On a retry, the member is told this."),
    outcome: field.optionalLine.describe("For later nodes to branch on."),
  }),
  output: taskView,
  async run(context, { task_id, resolution, comment, outcome }) {
    await resolveNode(context, await nodeById(context, task_id), resolution, {
      comment: comment || undefined,
      outcome,
    });
    return viewTaskById(context, task_id);
  },
});
