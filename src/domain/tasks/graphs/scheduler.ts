import { oftenEmpty } from "../../../store/census.ts";
import type { TurnRow } from "../../../store/tables.ts";
import type { Block } from "../../approvals/blocks.ts";
import { blocksFor } from "../../approvals/blocks.ts";
import { addToInbox } from "../../approvals/inbox.ts";
import { contractById } from "../../contracts/contracts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { wake } from "../../messaging/breaker.ts";
import { readCatalog } from "../../teams/catalog.ts";
import type { Member } from "../../teams/members.ts";
import { clearReminders, queueHeads, taskSubject, tasksOf } from "../tasks.ts";
import { ableMembers, bestFit, whyNobody } from "./assignees.ts";
import type { Attempt } from "./attempts.ts";
import { folderFor, liveAttempts, openAttempt, updateAttempt } from "./attempts.ts";
import { workBrief } from "./briefs.ts";
import { elsewhereInWords, worksElsewhere } from "./graph-repository.ts";
import type { Graph, Node } from "./graphs.ts";
import { asNode, moveNode, recordEvidence } from "./graphs.ts";
import { concludeIfOver } from "./ready-queues.ts";
import { hostStages, leasesGraph } from "./stages.ts";

/** What the team's members are doing, as `reconcileTeam` has read it. */
interface Availability {
  roster: Member[];
  turns: TurnRow[];
  hasMail: Set<string>;
  blocks: Block[];
}

/** Gives a reason to each node in the queue that does not have it yet. Two ranges, so that those that do are not read. */
async function explainWait(context: TeamContext, head: Node, text: string): Promise<void> {
  for (const side of ["<", ">"] as const) {
    const nodes = await context.tx
      .updateTable("tasks")
      .set({ reason: text })
      .where("team_id", "=", context.team.id)
      .where("queue", "=", head.queue)
      .where("reason", side, text)
      .returning(["id", "graph_id"])
      .execute();
    await recordEvidence(context, nodes, { kind: "wait", text });
    if (nodes.length > 0) context.emit("graph.updated", { id: head.graph_id, status: "running" });
  }
}

/** Starts as many of a queue's nodes as there are free members for. Returns whether any is left. */
async function serveQueue(
  context: TeamContext,
  graph: Graph,
  head: Node,
  roster: Member[],
  free: Set<string>,
): Promise<boolean> {
  const contract = head.contract_id ? await contractById(context, head.contract_id) : undefined;
  if (contract && contract.status !== "agreed") {
    await explainWait(context, head, `Waits until contract ${contract.id} is agreed.`);
    return true;
  }
  const fitting = ableMembers(roster, head);
  const able = fitting.filter((member) => !worksElsewhere(context, member, graph));
  if (able.length === 0) {
    const reason = fitting[0] ? elsewhereInWords(fitting[0], graph) : whyNobody(head);
    if (head.reason === reason) return true;
    await explainWait(context, head, reason);
    const summary = `The graph ${graph.name} cannot start ${head.key}. ${reason}`;
    await addToInbox(context, {
      kind: "stalled",
      subject: taskSubject(head.id),
      topic: graph.name,
      summary,
      detail: { about: "warning", graphId: graph.id },
    });
    return true;
  }
  const candidates = () => able.filter(({ name }) => free.has(name));
  const queued = await tasksOf(context)
    .selectAll()
    .where("queue", "=", head.queue)
    .orderBy("reason")
    .orderBy("id")
    .limit(candidates().length + 1)
    .execute();
  for (const node of queued.map(asNode)) {
    const member = bestFit(candidates(), node, () => readCatalog(context.settings).roles);
    if (!member) {
      await explainWait(context, head, `Waits for ${head.assignee ?? "a member"} to be free.`);
      return true;
    }
    free.delete(member.name);
    const text = `Given to ${member.name}, ${node.assignee ? "its assignee" : `the free member whose role (${member.role_title}) fits best`}.`;
    const change = {
      status: "in_progress",
      owner: member.name,
      queue: null,
      contract_version: contract?.version ?? null,
    } as const;
    const started = await moveNode(context, node, change, { kind: "start", text });
    await clearReminders(context, node.id);
    await openAttempt(
      context,
      graph,
      started,
      member.name,
      [await workBrief(context, started), node.summary].filter(Boolean).join("\n\n"),
    );
  }
  return false;
}

/** An attempt's brief must open a turn of its own, so it is sent only to a member who has no turn, mail or other attempt. */
async function handOutBriefs(
  context: TeamContext,
  running: Map<string, Graph>,
  { roster, turns, hasMail }: Availability,
): Promise<void> {
  const attempts = await liveAttempts(context).execute();
  const engaged = new Set(
    [...turns, ...attempts.filter(({ stage }) => stage === "working")].map(({ member }) => member),
  );
  for (const attempt of attempts) {
    const { member, brief } = attempt;
    const graph = running.get(attempt.graph_id);
    const isExternal = roster.some(({ name, backend }) => name === member && backend === "external");
    if (attempt.stage !== "waiting" || !graph || engaged.has(member) || (hasMail.has(member) && !isExternal)) continue;
    const folder = isExternal && folderFor(graph, attempt);
    const notice = await wake(context, member, "graph", {
      topic: graph.name,
      text: folder ? `${brief}\n\nWork in: ${folder}` : brief,
    });
    await updateAttempt(context, attempt, { stage: "working", notice_id: notice.id });
    engaged.add(member);
    hasMail.add(member);
  }
}

const underway = oftenEmpty((db, teamId: string) =>
  db.selectFrom("graphs").selectAll().where("team_id", "=", teamId).where("status", "in", ["running", "paused"]),
);

export const graphsUnderway = ({ tx, team }: TeamContext) => underway(tx, team.id);

/** Moves the team's graphs on, and returns the attempts that wait for the host's own work. */
export async function scheduleGraphs(
  context: TeamContext,
  graphs: Graph[],
  availability: Availability,
): Promise<Attempt[]> {
  const { roster, turns, blocks } = availability;
  if (graphs.length === 0) return [];
  const running = new Map(graphs.filter(({ status }) => status === "running").map((graph) => [graph.id, graph]));
  const busy = new Set(
    (await liveAttempts(context).where("stage", "!=", "uncertain").execute()).map(({ member }) => member),
  );
  const free = new Set(
    roster.map(({ name }) => name).filter((name) => !busy.has(name) && blocksFor(blocks, name).length === 0),
  );

  const drained = new Map(running);
  // A node that only one member can take goes first, so that one which anybody could take does not use that member up.
  const heads = (await queueHeads(context))
    .map(asNode)
    .sort((a, b) => Number(!a.assignee) - Number(!b.assignee) || (a.id < b.id ? -1 : 1));
  for (const head of heads) {
    const graph = running.get(head.graph_id);
    if (graph && (await serveQueue(context, graph, head, roster, free))) drained.delete(graph.id);
  }
  for (const graph of drained.values()) await concludeIfOver(context, graph);
  await handOutBriefs(context, running, availability);

  const dueSteps = await liveAttempts(context).where("stage", "in", hostStages).execute();
  // The turn that submitted may still be writing.
  return dueSteps.filter(
    ({ stage, graph_id, conversation }) =>
      (!leasesGraph(stage) || running.has(graph_id)) && !turns.some((turn) => turn.conversation === conversation),
  );
}
