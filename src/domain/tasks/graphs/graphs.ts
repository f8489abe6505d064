import { sql } from "kysely";
import { HOST } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import { batches } from "../../../core/lists.ts";
import { clip, quote, storable } from "../../../core/text.ts";
import type { EvidenceKind, GraphStatus } from "../../../core/vocabulary.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { NodeSpec } from "../../../store/tables/tasks.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Task } from "../tasks.ts";
import { taskById, updateTask } from "../tasks.ts";

export type Graph = Row<"graphs">;

/** A task of a graph. */
export type Node = Task & NodeSpec & { graph_id: string; key: string };

export const asNode = (task: Task) => ({ ...task, ...(task.spec && unpack(task.spec)) }) as Node;

/** The one node that the host adds by itself, to run the team's check at the end. */
export const isFinalCheck = ({ creator }: Node) => creator === HOST;

export const graphsOf = ({ tx, team }: TeamContext) =>
  tx.selectFrom("graphs").selectAll().where("team_id", "=", team.id);

/** By id, or the newest of that name. */
export async function graphNamed(context: TeamContext, name: string): Promise<Graph> {
  const graph =
    (await graphsOf(context).where("id", "=", name).executeTakeFirst()) ??
    (await graphsOf(context)
      .where(sql`lower(name)`, "=", sql`lower(${name})`)
      .orderBy("id", "desc")
      .executeTakeFirst());
  if (!graph) throw new Refusal("not-found", `No graph ${quote(name)} in ${context.team.name}. See graph_list.`);
  return graph;
}

export async function updateGraph(context: TeamContext, id: string, change: Partial<Graph>): Promise<Graph> {
  const graph = await context.tx
    .updateTable("graphs")
    .set((eb) => ({ ...change, revision: eb("revision", "+", 1), updated_at: context.now }))
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
  context.emit("graph.updated", { id, status: graph.status });
  return graph;
}

export function checkStatus({ name, status }: Graph, ...allowed: GraphStatus[]): void {
  if (!allowed.includes(status))
    throw new Refusal("conflict", `The graph ${name} is ${status}. This needs it ${allowed.join(" or ")}.`);
}

export const nodesOf = ({ tx }: TeamContext, graphId: string) => tx.selectFrom("tasks").where("graph_id", "=", graphId);

/** Its tasks that have been merged with a change to a file. */
export const changingNodes = (context: TeamContext, { id }: Graph) =>
  nodesOf(context, id)
    .where("merged", "is not", null)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("attempts")
          .select("attempts.id")
          .whereRef("task_id", "=", "tasks.id")
          .where("stage", "=", "completed")
          .whereRef("head", "!=", "base"),
      ),
    );

export const hasWorkToLand = async (context: TeamContext, graph: Graph) =>
  (await changingNodes(context, graph).select("id").limit(1).executeTakeFirst()) !== undefined;

export async function nodeById(context: TeamContext, id: string): Promise<Node> {
  const task = await taskById(context, id);
  if (!task.graph_id) throw new Refusal("invalid", `${id} is a board task, not a node of a graph.`);
  return asNode(task);
}

export const respecified = ({ spec }: Task, change: Partial<NodeSpec>) => spec && pack({ ...unpack(spec), ...change });

export interface Finding {
  kind: EvidenceKind;
  text: string;
  output?: string | undefined;
  /** The whole of which `output` is an excerpt. */
  outputId?: string | undefined;
  attemptId?: string;
}

/** Whether a finding is of a check that passed. Stored evidence has no flag for that, so it is told by the host's wording. */
export const isPassedCheck = ({ kind, text }: Pick<Finding, "kind" | "text">) =>
  kind === "check" && /^(Passed|It has no check)/.test(text);

/** Puts one finding on the record of each of these nodes. */
export async function recordEvidence(
  { tx, now }: TeamContext,
  nodes: { id: string; graph_id: string | null }[],
  { kind, text, output, outputId, attemptId }: Finding,
): Promise<void> {
  const finding = {
    kind,
    text: storable(text),
    output: output && storable(output),
    output_id: outputId,
    attempt_id: attemptId,
    at: now,
  };
  const rows = nodes.map(({ id, graph_id }) => ({
    ...finding,
    id: newId("evd"),
    graph_id: graph_id ?? "",
    task_id: id,
  }));
  for (const some of batches(rows, 500)) await tx.insertInto("evidence").values(some).execute();
}

/** Changes a node, and records why. */
export async function moveNode(
  context: TeamContext,
  node: Node,
  change: Partial<Task>,
  finding: Finding,
): Promise<Node> {
  await recordEvidence(context, [node], finding);
  return asNode(await updateTask(context, node.id, { ...change, reason: storable(clip(finding.text, 400)) }));
}
