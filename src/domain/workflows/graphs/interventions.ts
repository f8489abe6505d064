import { existsSync } from "node:fs";
import { Refusal } from "../../../core/errors.ts";
import { quote } from "../../../core/text.ts";
import type { AttemptStage, Resolution } from "../../../core/vocabulary.ts";
import { pack } from "../../../store/columns.ts";
import type { Scope } from "../../kernel/context.ts";
import { notify } from "../../messaging/message-log.ts";
import { requeue } from "../../tasks/board/board.ts";
import { askOperator, giveUp, reviewerGone } from "../../tasks/graphs/attempt-outcomes.ts";
import type { Attempt } from "../../tasks/graphs/attempts.ts";
import { followUp, lastWorkOn, liveAttempts, recallBriefs, updateAttempt } from "../../tasks/graphs/attempts.ts";
import { CARRY_ON, outcomesFor, setbackBrief, startedAfresh, workBrief } from "../../tasks/graphs/briefs.ts";
import type { Finding, Graph, Node } from "../../tasks/graphs/graphs.ts";
import {
  asNode,
  checkStatus,
  graphNamed,
  isFinalCheck,
  moveNode,
  nodeById,
  nodesOf,
  respecified,
  updateGraph,
} from "../../tasks/graphs/graphs.ts";
import { enqueue, moveOnFrom, reassignNode } from "../../tasks/graphs/ready-queues.ts";
import { clearReminders, countForDependents, isSettled, rejected, tasksOf, UNFINISHED } from "../../tasks/tasks.ts";
import { anyMember } from "../../teams/members.ts";
import { endTurn } from "../../turns/turn-end.ts";
import { runningTurns, turnsOf } from "../../turns/turns.ts";

// What the operator, a removal or a crash does to a graph from outside.

/** Stops an attempt wherever it is. Its worktree stays. With no `cause`, it is about to go on, and its member is not told to stop. */
async function cutOff(scope: Scope, attempt: Attempt, stage: AttemptStage, cause: string | undefined): Promise<void> {
  await updateAttempt(scope, attempt, { stage });
  for (const turn of await runningTurns(scope)) {
    if (turn.conversation === attempt.conversation)
      await endTurn(scope, turn.id, { status: "cut-off", cause: cause ?? "the operator had it tried again" });
  }
  await recallBriefs(scope, attempt.member, attempt.conversation);
  if (attempt.stage === "working" && cause) {
    const { topic } = await nodeById(scope, attempt.task_id);
    await notify(scope, { to: attempt.member, topic, text: `Do no more on task ${attempt.task_id}: ${cause}.` });
  }
}

async function cancelAttemptsAt(scope: Scope, node: Node, cause: string | undefined): Promise<void> {
  for (const attempt of await liveAttempts(scope).where("task_id", "=", node.id).execute())
    await cutOff(scope, attempt, "cancelled", cause);
  await clearReminders(scope, node.id);
}

export async function cancelGraph(scope: Scope, graph: Graph): Promise<Graph> {
  const text = "Skipped: the graph was cancelled.";
  const open = await nodesOf(scope, graph.id)
    .selectAll()
    .where("status", "in", [...UNFINISHED, "failed"])
    .orderBy("id")
    .execute();
  for (const node of open.map(asNode)) {
    await cancelAttemptsAt(scope, node, "its graph was cancelled");
    await moveNode(scope, node, { status: "skipped", queue: null }, { kind: "skip", text });
  }
  for (const { id } of open) for (const freed of await countForDependents(scope, id, -1)) await requeue(scope, freed);
  return updateGraph(scope, graph.id, { status: "cancelled" });
}

/** Whether an attempt has begun, and its member and its folder are still there to go on with it. */
const canGoOn = async (scope: Scope, node: Node, last: Attempt) =>
  (last.notice_id !== null || (last.worktree !== null && last.preparation !== "cut")) &&
  (node.assignee ?? last.member) === last.member &&
  (!last.worktree || existsSync(last.worktree)) &&
  (await anyMember(scope, last.member)).retired_at === null;

/** Goes on in the last attempt's worktree and conversation. It starts afresh only if told to, or if it cannot go on. */
async function retry(
  scope: Scope,
  node: Node,
  last: Attempt | undefined,
  { comment, afresh }: Remarks & { afresh: boolean },
): Promise<void> {
  const advice = comment && `The operator says: ${comment}`;
  const goesOn = last && !afresh && (await canGoOn(scope, node, last));
  const hasBegun = last && (last.notice_id !== null || last.preparation !== "cut");
  await cancelAttemptsAt(scope, node, goesOn ? undefined : "the operator started it again");
  const kept = !goesOn && hasBegun && last.worktree ? ` The earlier work is kept in ${last.worktree}.` : "";
  const text = goesOn || !hasBegun ? "The operator had it tried again." : `It starts afresh.${kept}`;
  // Until a node completes, its summary holds what its next attempt should be told.
  const summary = [!goesOn && hasBegun && startedAfresh(last), advice].filter(Boolean).join("\n\n") || null;
  const moved = await moveNode(
    scope,
    node,
    { status: "in_progress", summary },
    { kind: "operator", text, output: comment },
  );
  if (!goesOn) return void (await enqueue(scope, moved));

  const wasCutOff = last.ended_at === null || last.stage === "cancelled";
  const why = [wasCutOff ? CARRY_ON : node.reason, advice].filter(Boolean).join("\n\n");
  const turns = turnsOf(scope, last.member).where("conversation", "=", last.conversation);
  const told = await turns.where("status", "=", "completed").limit(1).executeTakeFirst();
  await followUp(scope, last, {
    // A conversation whose first turn was cut off may not hold the task.
    brief: `${told ? "" : `${await workBrief(scope, node)}\n\n`}${setbackBrief(node, { kind: "operator", text: why })}`,
    setbacks: pack({ failures: 0, conflicts: 0 }),
    preparation: last.branch ? "catch-up" : null,
  });
}

/** Takes the worktree as it stands. It must still pass its check and its review. */
async function accept(
  scope: Scope,
  node: Node,
  last: Attempt | undefined,
  { comment, outcome }: Remarks,
): Promise<void> {
  if (!last) throw rejected("wrong-status", `${node.id} has no attempt to accept.`);
  const outcomes = await outcomesFor(scope, node);
  if (outcomes.length > 0 && !(outcome ?? last.outcome))
    throw new Refusal("invalid", `outcome: later tasks branch on ${outcomes.map(quote).join(" or ")}.`);
  const attempt = last.ended_at === null ? last : await followUp(scope, last, { brief: "" });
  await updateAttempt(scope, attempt, {
    stage: "checking",
    summary: comment ?? last.summary ?? "Accepted by the operator.",
    outcome: outcome ?? last.outcome,
    notice_id: last.notice_id,
    accepted: 1,
  });
  const isReviewerGone = node.reviewer !== null && (await anyMember(scope, node.reviewer)).retired_at !== null;
  const spec = respecified(node, isReviewerGone ? { reviewer: null } : {});
  await clearReminders(scope, node.id);
  await moveNode(
    scope,
    node,
    { status: "in_progress", spec },
    { kind: "operator", text: "The operator accepted the work, for checking.", output: comment },
  );
}

interface Remarks {
  comment?: string;
  outcome?: string;
}

export async function resolveNode(scope: Scope, node: Node, resolution: Resolution, remarks: Remarks): Promise<void> {
  const graph = await graphNamed(scope, node.graph_id);
  checkStatus(graph, "running", "paused", "failed");
  const last = await lastWorkOn(scope, node.id);
  const isStuck = node.status === "failed" || last?.stage === "uncertain";
  const isAllowed = {
    retry: isStuck || node.status === "in_progress",
    restart: isStuck || node.status === "in_progress",
    accept: isStuck,
    fail: node.status === "in_progress",
    skip: !isSettled(node),
  }[resolution];
  if (!isAllowed) throw rejected("wrong-status", `${node.id} is ${node.status}, so there is nothing to ${resolution}.`);
  if (last?.stage === "merging" && graph.status === "running")
    throw rejected("wrong-status", `${node.id} is being merged. Pause the graph first.`);

  if (resolution === "skip" && isFinalCheck(node))
    throw rejected(
      "not-permitted",
      "A graph completes only when the team's check passes. Mend it, change the check, or cancel the graph.",
    );

  if (resolution === "retry" || resolution === "restart")
    await retry(scope, node, last, { ...remarks, afresh: resolution === "restart" });
  else if (resolution === "accept") await accept(scope, node, last, remarks);
  else {
    const status = resolution === "skip" ? "skipped" : "failed";
    await cancelAttemptsAt(scope, node, `the operator ${status} it`);
    const finding: Finding = {
      kind: resolution === "skip" ? "skip" : "operator",
      text: `The operator ${status} it.`,
      output: remarks.comment,
    };
    const moved = await moveNode(
      scope,
      node,
      { status, queue: null, summary: null, outcome: resolution === "skip" ? (remarks.outcome ?? status) : null },
      finding,
    );
    if (resolution === "skip") await moveOnFrom(scope, moved);
  }
  if (graph.status === "failed") await updateGraph(scope, graph.id, { status: "running" });
}

/** A member's nodes go to whoever can take them. Work that it has submitted goes on to the check. */
export async function releaseNodesOf(scope: Scope, member: string): Promise<void> {
  const open = tasksOf(scope)
    .selectAll()
    .where("status", "in", [...UNFINISHED, "failed"])
    .where("owner", "=", member)
    .where("graph_id", "is not", null);
  for (const task of await open.execute()) await reassignNode(scope, asNode(task), null);
  for (const attempt of await liveAttempts(scope)
    .where("member", "=", member)
    .where("stage", "in", ["preparing", "waiting", "working"])
    .execute()) {
    await cutOff(scope, attempt, "cancelled", `${member} left the team`);
    if (attempt.kind === "work") await enqueue(scope, await nodeById(scope, attempt.task_id));
    else await giveUp(scope, (await lastWorkOn(scope, attempt.task_id)) as Attempt, reviewerGone(member));
  }
}

/** Its host has gone. Nobody knows how far it got, so it waits for the operator. */
export async function doubtAttempt(scope: Scope, attempt: Attempt): Promise<void> {
  await cutOff(scope, attempt, "uncertain", "the host stopped");
  const text = `The host stopped during ${attempt.member}'s attempt, so it is uncertain. Its work is kept: retry goes on with it, accept checks it as it stands, and restart begins afresh.`;
  const finding: Finding = { kind: "uncertain", text, attemptId: attempt.id };
  await askOperator(
    scope,
    await moveNode(scope, await nodeById(scope, attempt.task_id), {}, finding),
    "stalled",
    finding,
  );
}
