import { z } from "zod";
import { iso } from "../../../core/clock.ts";
import { typed } from "../../../core/text.ts";
import type { GraphStatus } from "../../../core/vocabulary.ts";
import { graphStatuses, taskStatuses } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { taskView, viewTasks } from "../task-view.ts";
import type { Graph } from "./graphs.ts";
import { hasWorkToLand, nodesOf } from "./graphs.ts";
import { pullRequestOf, pullRequestView } from "./pull-request-view.ts";

export const graphSummary = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(graphStatuses),
  revision: z.number(),
  creator: z.string(),
  branch: z.string().nullable().describe("Where its work is merged. Null if no node changes files."),
  baseBranch: z.string().nullable().describe("The branch that was checked out when it started."),
  landedCommit: z.string().nullable(),
  landedBranch: z.string().nullable().describe("Null until it has landed, or if HEAD was detached."),
  detail: z.string().nullable().describe("Why it is not running, and what to do next."),
  hasWorkToLand: z.boolean().describe("It is complete, has changed files, and has not landed."),
  revertedCommit: z.string().nullable(),
  goalId: z.string().nullable(),
  landsOn: z.string().nullable().describe("The branch that it was asked to start from and land on, if any."),
  pullRequest: pullRequestView.nullable(),
  counts: z.partialRecord(z.enum(taskStatuses), z.number()),
  createdAt: z.string(),
  updatedAt: z.string(),
});

export const graphView = graphSummary.extend({ tasks: z.array(taskView) });

export const graphCommand = ({ team }: TeamContext, verb: string, { id }: Pick<Graph, "id">) =>
  `troupe graph ${verb} ${typed(team.name)} ${id}`;

export function whyNotRunning(context: TeamContext, graph: Graph): string | null {
  const words: Record<GraphStatus, string | null> = {
    draft: `It is a draft. Start it: ${graphCommand(context, "start", graph)}`,
    running: null,
    paused: `It is paused. Resume it: ${graphCommand(context, "resume", graph)}`,
    failed: `A task has failed. Retry or skip it: ${graphCommand(context, "retry", graph)} TASK`,
    completed: graph.landed ? null : "It changed no files, so there is nothing to land.",
    cancelled: null,
  };
  return words[graph.status];
}

export async function summariseGraph(context: TeamContext, graph: Graph): Promise<z.output<typeof graphSummary>> {
  const { id, name, status, revision, creator, branch, landed: landedCommit } = graph;
  const counts = await nodesOf(context, id)
    .select((eb) => ["status", eb.fn.countAll<number>().as("count")])
    .where("status", "!=", "deleted")
    .groupBy("status")
    .execute();
  const canLand = status === "completed" && !landedCommit && (await hasWorkToLand(context, graph));
  const pullRequest = await pullRequestOf(context, graph);
  return {
    detail: canLand
      ? `It is ready for review: ${pullRequest?.url ?? graphCommand(context, "diff", graph)}`
      : whyNotRunning(context, graph),
    pullRequest,
    hasWorkToLand: canLand,
    id,
    name,
    status,
    revision,
    creator,
    branch,
    baseBranch: graph.base_branch,
    landedCommit,
    landedBranch: graph.landed_branch,
    revertedCommit: graph.reverted,
    goalId: graph.goal_id,
    landsOn: graph.lands_on,
    counts: Object.fromEntries(counts.map((row) => [row.status, row.count])),
    createdAt: iso(graph.created_at),
    updatedAt: iso(graph.updated_at),
  };
}

export async function viewGraph(context: TeamContext, graph: Graph): Promise<z.output<typeof graphView>> {
  const nodes = await nodesOf(context, graph.id).selectAll().where("status", "!=", "deleted").orderBy("id").execute();
  return { ...(await summariseGraph(context, graph)), tasks: await viewTasks(context, nodes) };
}
