import { OPERATOR } from "../../../core/actor.ts";
import { batches } from "../../../core/lists.ts";
import { listOf, nameKey, quote } from "../../../core/text.ts";
import type { TaskStatus } from "../../../core/vocabulary.ts";
import { addToInbox } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { noteFinished } from "../../knowledge/decisions/reviews.ts";
import { resetBreaker } from "../../messaging/breaker.ts";
import { notify } from "../../messaging/message-log.ts";
import { requeue } from "../board/board.ts";
import type { Task } from "../tasks.ts";
import {
  blockersOf,
  clearReminders,
  countForDependents,
  dependentsOf,
  isSettled,
  isUnfinished,
  taskRefusal,
  updateTask,
} from "../tasks.ts";
import { addFinalCheck } from "./final-check.ts";
import type { Graph, Node } from "./graphs.ts";
import { asNode, hasWorkToLand, moveNode, nodesOf, respecified, updateGraph } from "./graphs.ts";
import { forgeJobOf } from "./pull-request-view.ts";

// A node's way from waiting for its prerequisites to waiting for a member, and the graph's way to its end.

const queueOf = ({ graph_id, assignee, role, mutates, reviewer, contract_id }: Node) =>
  JSON.stringify([graph_id, assignee, role, mutates, reviewer, contract_id]);

export async function enqueue(context: TeamContext, node: Node): Promise<Node> {
  return asNode(
    await updateTask(context, node.id, {
      status: "pending",
      owner: node.assignee,
      queue: queueOf(node),
      reason: "Ready.",
    }),
  );
}

export async function reassignNode(context: TeamContext, node: Node, assignee: string | null): Promise<Task> {
  if (assignee === OPERATOR) throw taskRefusal("not-permitted", "A node of a graph goes to a member.");
  if (assignee && assignee === node.reviewer)
    throw taskRefusal("not-permitted", `${assignee} reviews this task, and so cannot do it.`);
  const task = await updateTask(context, node.id, { owner: assignee, spec: respecified(node, { assignee }) });
  await clearReminders(context, node.id);
  return task.queue ? enqueue(context, asNode(task)) : task;
}

/** Why a node whose prerequisites have all settled lies on a branch that was not taken, if it does. */
async function whyBypassed(context: TeamContext, { id, when }: Node): Promise<string | undefined> {
  const before = await blockersOf(context, id).select(["key", "status", "outcome"]).execute();
  if (when) {
    const outcome = before.find(({ key }) => nameKey(key ?? "") === nameKey(when.task))?.outcome ?? null;
    if (nameKey(outcome ?? "") === nameKey(when.outcome)) return undefined;
    return `Skipped: it needs the outcome ${quote(when.outcome)} from ${when.task}, which gave ${outcome ? quote(outcome) : "none"}.`;
  }
  const isBypassed =
    before.length > 0 && before.every(({ status, outcome }) => status === "skipped" && outcome === null);
  return isBypassed ? "Skipped: all its prerequisites lie on branches that were not taken." : undefined;
}

/** A node has completed or been skipped. What it was holding up is queued, or skipped in turn. */
export async function moveOnFrom(context: TeamContext, node: Node): Promise<void> {
  const settled = [node];
  for (const { id } of settled) {
    for (const freed of await countForDependents(context, id, -1)) {
      const text = freed.graph_id && (await whyBypassed(context, asNode(freed)));
      if (!freed.graph_id) await requeue(context, freed, "graph");
      else if (text)
        settled.push(await moveNode(context, asNode(freed), { status: "skipped" }, { kind: "skip", text }));
      else await enqueue(context, asNode(freed));
    }
  }
}

/** The operator has skipped a node. Whatever waited for it now waits for its unfinished prerequisites instead. */
export async function skipOver(context: TeamContext, node: Node): Promise<void> {
  const { tx } = context;
  const before = (await blockersOf(context, node.id).select(["id", "status"]).execute()).filter((it) => !isSettled(it));
  const later = before.length > 0 ? await dependentsOf(context, node.id).selectAll("tasks").execute() : [];
  for (const task of later.filter(isUnfinished)) {
    let { waiting } = task;
    for (const some of batches(before, 2000)) {
      const edges = tx.insertInto("task_edges").values(some.map(({ id }) => ({ task_id: task.id, blocker_id: id })));
      waiting += (
        await edges
          .onConflict((conflict) => conflict.doNothing())
          .returning("task_id")
          .execute()
      ).length;
    }
    await updateTask(context, task.id, { waiting });
    if (task.graph_id) await explainPrerequisites(context, asNode(task));
  }
  await moveOnFrom(context, node);
}

async function explainPrerequisites(context: TeamContext, node: Node): Promise<void> {
  const open = blockersOf(context, node.id).select("key").where("status", "not in", ["completed", "skipped"]);
  const keys = (await open.limit(20).execute()).map(({ key }) => key ?? "");
  await moveNode(context, node, {}, { kind: "wait", text: `Waits for ${listOf(keys)}.` });
}

export async function startGraph(context: TeamContext, graph: Graph): Promise<Graph> {
  const nodes = (await nodesOf(context, graph.id).selectAll().orderBy("id").execute()).map(asNode);
  for (const node of nodes) {
    await (node.waiting === 0 ? enqueue(context, node) : explainPrerequisites(context, node));
  }
  await resetBreaker(context);
  const { workspace, prefix, branch, base, base_branch } = graph;
  return updateGraph(context, graph.id, { status: "running", workspace, prefix, branch, base, base_branch });
}

/** Ends a running graph that has nothing in progress and nothing queued. */
export async function concludeIfOver(context: TeamContext, graph: Graph): Promise<void> {
  const having = (status: TaskStatus) =>
    nodesOf(context, graph.id).select("key").where("status", "=", status).limit(5).execute();
  if ((await having("in_progress")).length > 0) return;
  const failed = await having("failed");
  if (failed.length === 0 && (await addFinalCheck(context, graph))) return;
  if (failed.length === 0) return completeGraph(context, graph);
  await updateGraph(context, graph.id, { status: "failed" });
  const keys = listOf(failed.map(({ key }) => key ?? ""));
  await notify(context, {
    topic: graph.name,
    text: `The graph ${graph.name} can go no further until the operator deals with ${keys}.`,
  });
}

/** The inbox subject of a graph that is ready for review. */
export const reviewSubject = ({ id }: Pick<Graph, "id">) => `review:${id}`;

async function completeGraph(context: TeamContext, { id, name, branch }: Graph): Promise<void> {
  const graph = await updateGraph(context, id, { status: "completed", completed_at: context.now, landed: null });
  const hasWork = await hasWorkToLand(context, graph);
  const ending = hasWork
    ? `Its work is on the branch ${branch}, for the operator to land.`
    : "There is nothing to land.";
  await notify(context, { topic: name, text: `The graph ${name} is complete. ${ending}` });
  await noteFinished(context, name);
  // Work for a pull request is reviewed there, and gets its item once that is open.
  const job = await forgeJobOf(context, graph);
  if (!hasWork || (job?.publishes && job.stage === "active")) return;
  const done = await nodesOf(context, id)
    .select("subject")
    .where("status", "=", "completed")
    .orderBy("id")
    .limit(20)
    .execute();
  await addToInbox(context, {
    kind: "review",
    subject: reviewSubject(graph),
    topic: name,
    summary: `${name} is ready for review. ${graph.checked_by ? "It has passed the team's check." : "No check of the team's has run on it."}`,
    detail: { about: "review", graphId: id, text: done.map(({ subject }) => `- ${subject}`).join("\n") },
  });
}
