import type { Actor } from "../../../core/actor.ts";
import { nameOf } from "../../../core/actor.ts";
import { batches } from "../../../core/lists.ts";
import { listOf, nameKey, plural, quote } from "../../../core/text.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { NodeSpec } from "../../../store/tables/tasks.ts";
import { addToInbox, approvalsOn, closeApproval, pendingApprovals, withdrawApproval } from "../../approvals/inbox.ts";
import { currentContracts } from "../../contracts/contracts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { checkRevision } from "../../kernel/revision.ts";
import { authorOf } from "../../knowledge/authorship.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import { notify } from "../../messaging/message-log.ts";
import { activeMembers } from "../../teams/members.ts";
import { newTask } from "../board/board.ts";
import type { Task } from "../tasks.ts";
import { blockersOf, checkRoomForTasks, taskRefusal } from "../tasks.ts";
import type { GraphBranch } from "./graph-repository.ts";
import { createGraphBranch, elsewhereInWords, locationFor, worksElsewhere } from "./graph-repository.ts";
import type { Graph, Node } from "./graphs.ts";
import { asNode, checkStatus, graphNamed, nodesOf } from "./graphs.ts";
import type { PlannedNode } from "./plan.ts";
import { badNode, prerequisitesIn } from "./plan.ts";
import { startGraph } from "./ready-queues.ts";

/** Gives a draft these nodes, in place of any that it had. */
export async function planNodes(
  context: TeamContext & { actor: Actor },
  graph: Graph,
  planned: PlannedNode[],
): Promise<void> {
  await addNodes(context, graph, planned, await clearDraft(context, graph));
}

/** `earlier` is the nodes that these replace, by key. */
export async function addNodes(
  context: TeamContext & { actor: Actor },
  graph: Graph,
  planned: PlannedNode[],
  earlier = new Map<string, Node>(),
): Promise<Task[]> {
  const { tx, actor } = context;
  const prerequisites = prerequisitesIn(planned);
  await checkRoomForTasks(context, planned.length);
  const roster = await activeMembers(context);
  const contracts = new Set((await currentContracts(context).execute()).map(({ id }) => id));

  const tasks = planned.map((node, index): Task => {
    const { key, subject, description = "", contract_id = null } = node;
    function memberAt(path: "assignee" | "reviewer"): string | null {
      const name = node[path];
      const member = name && roster.find((candidate) => candidate.key === nameKey(name));
      if (!name || member) return member ? member.name : null;
      throw badNode(index, path, `no member ${quote(name)}. Members: ${listOf(roster.map((it) => it.name))}.`);
    }
    const [assignee, reviewer] = [memberAt("assignee"), memberAt("reviewer")];
    const worker = roster.find(({ name }) => name === assignee);
    if (worker && worksElsewhere(context, worker, graph))
      throw badNode(index, "assignee", elsewhereInWords(worker, graph));
    if (reviewer && reviewer === assignee) throw badNode(index, "reviewer", "nobody reviews their own work.");
    if (contract_id && !contracts.has(contract_id))
      throw badNode(index, "contract_id", `no contract ${quote(contract_id)}. See team_contracts.`);
    screenOrRefuse(context, authorOf(actor), `The task ${key}`, [subject, description]);
    const spec: NodeSpec = {
      assignee,
      reviewer,
      role: node.role ?? null,
      when: node.when ?? null,
      mutates: node.mutates ?? false,
      maxAttempts: node.max_attempts ?? 3,
      revises: node.revises,
      merges: node.merges,
      // A model cannot set a check, so its redraft must not remove one.
      check: (actor.viaModel ? earlier.get(nameKey(key))?.check : node.check) ?? null,
    };
    return {
      ...newTask(context, {
        subject,
        description,
        owner: assignee,
        creator: nameOf(actor),
        topic: graph.name,
        write_scopes: pack([]),
      }),
      graph_id: graph.id,
      key,
      spec: pack(spec),
      contract_id,
      waiting: prerequisites[index]?.length ?? 0,
      reason: "The graph has not been started.",
    };
  });
  const edges = tasks.flatMap(({ id }, index) =>
    (prerequisites[index] ?? []).map((position) => ({ task_id: id, blocker_id: tasks[position]?.id ?? "" })),
  );
  for (const some of batches(tasks, 200)) await tx.insertInto("tasks").values(some).execute();
  for (const some of batches(edges, 2000)) await tx.insertInto("task_edges").values(some).execute();
  return tasks;
}

const TASKS_SHOWN = 50;

export const draftSubject = ({ id }: Graph) => `graph:${id}`;

async function planInWords(context: TeamContext, nodes: Node[]): Promise<string> {
  const lines = [];
  for (const { id, key, subject, assignee, role, reviewer } of nodes.slice(0, TASKS_SHOWN)) {
    const after = (await blockersOf(context, id).select("key").limit(20).execute()).map((it) => it.key ?? "");
    const facts = [
      assignee ?? role ?? "any member",
      after.length > 0 && `after ${listOf(after)}`,
      reviewer && `reviewed by ${reviewer}`,
    ];
    lines.push(`${key}: ${subject} (${facts.filter(Boolean).join("; ")})`);
  }
  return lines.join("\n");
}

/** Puts a draft in the inbox. A changed draft gets a new item, so that a verdict on the old plan cannot start it. */
export async function offerDraft(context: TeamContext & { actor: Actor }, graph: Graph): Promise<void> {
  const subject = draftSubject(graph);
  const wasWaiting = await approvalsOn(context, subject).where("status", "=", "pending").executeTakeFirst();
  if (context.actor.role !== "member" && !wasWaiting) return;
  const nodes = (await nodesOf(context, graph.id).selectAll().orderBy("id").execute()).map(asNode);
  const text = await planInWords(context, nodes);
  // The same plan, drafted again, takes the place of the earlier item.
  for (const item of await pendingApprovals(context)
    .select(["id", "detail"])
    .where("topic", "=", graph.name)
    .execute()) {
    const detail = unpack(item.detail);
    if (detail.about === "draft" && detail.text === text) await closeApproval(context, item.id, "withdrawn");
  }
  await withdrawApproval(context, subject);
  await addToInbox(context, {
    kind: "stalled",
    subject,
    topic: graph.name,
    summary: `${graph.creator} has drafted the graph ${graph.name} (${graph.id}), with ${plural(nodes.length, "task")}. It waits for you to start it.`,
    detail: { about: "draft", graphId: graph.id, text },
  });
}

/** Makes a draft's branch, which is slow. Returns the change that then starts the graph. */
export async function prepareStart(steps: StepwiseContext, draft: Graph) {
  checkStatus(draft, "draft");
  // The workspace may have moved, or gained a branch that is in the way, since the draft was made.
  const site = await locationFor(steps, draft, (await nodesOf(steps, draft.id).selectAll().execute()).map(asNode));
  const branch = await createGraphBranch(steps, { ...draft, ...site });
  return async (context: TeamContext) => {
    checkRevision(await graphNamed(context, draft.id), draft.revision);
    await withdrawApproval(context, draftSubject(draft));
    return beginGraph(context, { ...draft, ...site }, branch);
  };
}

export async function beginGraph(context: TeamContext, draft: Graph, { start, warnings }: GraphBranch) {
  for (const text of warnings) await notify(context, { topic: draft.name, text });
  return { graph: await startGraph(context, { ...draft, ...start }), warnings };
}

export async function deleteDraft(context: TeamContext, draft: Graph): Promise<void> {
  await clearDraft(context, draft);
  await context.tx.deleteFrom("graphs").where("id", "=", draft.id).execute();
  await withdrawApproval(context, draftSubject(draft));
  await context.tx
    .updateTable("goals")
    .set({ status: "dropped", graph_id: null })
    .where("graph_id", "=", draft.id)
    .execute();
  context.emit("graph.updated", { id: draft.id });
}

async function clearDraft(context: TeamContext, { id }: Graph): Promise<Map<string, Node>> {
  const { tx } = context;
  const nodes = (await nodesOf(context, id).selectAll().execute()).map(asNode);
  const ids = nodesOf(context, id).select("id");
  await tx.deleteFrom("task_edges").where("task_id", "in", ids).execute();
  const outside = await tx.selectFrom("task_edges").selectAll().where("blocker_id", "in", ids).executeTakeFirst();
  if (outside)
    throw taskRefusal(
      "has-dependents",
      `${outside.task_id} on the board waits for ${outside.blocker_id} of this draft.`,
    );
  await tx.deleteFrom("tasks").where("graph_id", "=", id).execute();
  return new Map(nodes.map((node) => [nameKey(node.key), node]));
}
