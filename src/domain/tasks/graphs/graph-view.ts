import { z } from "zod";
import { iso } from "../../../core/clock.ts";
import { graphStatuses, taskStatuses } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { taskView, viewTasks } from "../task-view.ts";
import type { Graph } from "./graphs.ts";
import { nodesOf } from "./graphs.ts";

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
  counts: z.partialRecord(z.enum(taskStatuses), z.number()),
  createdAt: z.string(),
  updatedAt: z.string(),
});

export const graphView = graphSummary.extend({ tasks: z.array(taskView) });

export async function summariseGraph(context: TeamContext, graph: Graph): Promise<z.output<typeof graphSummary>> {
  const { id, name, status, revision, creator, branch, landed: landedCommit } = graph;
  const counts = await nodesOf(context, id)
    .select((eb) => ["status", eb.fn.countAll<number>().as("count")])
    .where("status", "!=", "deleted")
    .groupBy("status")
    .execute();
  return {
    id,
    name,
    status,
    revision,
    creator,
    branch,
    baseBranch: graph.base_branch,
    landedCommit,
    landedBranch: graph.landed_branch,
    counts: Object.fromEntries(counts.map((row) => [row.status, row.count])),
    createdAt: iso(graph.created_at),
    updatedAt: iso(graph.updated_at),
  };
}

export async function viewGraph(context: TeamContext, graph: Graph): Promise<z.output<typeof graphView>> {
  const nodes = await nodesOf(context, graph.id).selectAll().where("status", "!=", "deleted").orderBy("id").execute();
  return { ...(await summariseGraph(context, graph)), tasks: await viewTasks(context, nodes) };
}
