import { existsSync } from "node:fs";
import { Refusal } from "../../../core/errors.ts";
import { indented, paragraphs, quote } from "../../../core/text.ts";
import type { AttemptStage, Resolution } from "../../../core/vocabulary.ts";
import { pack } from "../../../store/columns.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { resetBreaker } from "../../messaging/breaker.ts";
import { notify } from "../../messaging/message-log.ts";
import { requeue } from "../../tasks/board/board.ts";
import { askOperator, failTask, reviewerGone } from "../../tasks/graphs/attempt-outcomes.ts";
import type { Attempt } from "../../tasks/graphs/attempts.ts";
import {
  lastWorkOn,
  liveAttempts,
  openFollowUp,
  updateAttempt,
  withdrawActionsFor,
  withdrawBriefs,
} from "../../tasks/graphs/attempts.ts";
import { CARRY_ON, outcomesFor, retryBrief, retryReason, startedAfresh, workBrief } from "../../tasks/graphs/briefs.ts";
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
import { enqueue, reassignNode, skipOver } from "../../tasks/graphs/ready-queues.ts";
import { stepSubject } from "../../tasks/graphs/step-leases.ts";
import { checkFor } from "../../tasks/task-view.ts";
import { clearReminders, countForDependents, isSettled, taskRefusal, tasksOf, UNFINISHED } from "../../tasks/tasks.ts";
import { anyMember } from "../../teams/members.ts";
import { endTurn } from "../../turns/turn-end.ts";
import { runningTurns, turnsOf } from "../../turns/turns.ts";

// What the operator, a removal or a crash does to a graph from outside.

/** Stops an attempt wherever it is. Its worktree stays. With no `cause`, it is about to go on, and its member is not told to stop. */
async function cutOff(
  context: TeamContext,
  attempt: Attempt,
  stage: AttemptStage,
  cause: string | undefined,
): Promise<void> {
  await updateAttempt(context, attempt, { stage });
  for (const turn of await runningTurns(context)) {
    if (turn.conversation === attempt.conversation)
      await endTurn(context, turn.id, { status: "cut-off", cause: cause ?? "the operator had it tried again" });
  }
  await withdrawBriefs(context, attempt.member, attempt.conversation);
  await withdrawApproval(context, stepSubject(attempt));
  if (attempt.stage === "working" && cause) {
    const { topic } = await nodeById(context, attempt.task_id);
    await notify(context, { to: attempt.member, topic, text: `Do no more on task ${attempt.task_id}: ${cause}.` });
  }
}

async function cancelAttemptsAt(context: TeamContext, node: Node, cause: string | undefined): Promise<void> {
  for (const attempt of await liveAttempts(context).where("task_id", "=", node.id).execute())
    await cutOff(context, attempt, "cancelled", cause);
  await clearReminders(context, node.id);
  if (cause) await withdrawActionsFor(context, node);
}

export async function cancelGraph(context: TeamContext, graph: Graph): Promise<Graph> {
  const text = "Skipped: the graph was cancelled.";
  const open = await nodesOf(context, graph.id)
    .selectAll()
    .where("status", "in", [...UNFINISHED, "failed"])
    .orderBy("id")
    .execute();
  for (const node of open.map(asNode)) {
    await cancelAttemptsAt(context, node, "its graph was cancelled");
    await moveNode(context, node, { status: "skipped", queue: null }, { kind: "skip", text });
  }
  for (const { id } of open)
    for (const freed of await countForDependents(context, id, -1)) await requeue(context, freed, "operator");
  return updateGraph(context, graph.id, { status: "cancelled" });
}

/** Whether an attempt has begun, and its member and its folder are still there to go on with it. */
const canGoOn = async (context: TeamContext, node: Node, last: Attempt) =>
  (last.notice_id !== null || (last.worktree !== null && last.preparation !== "cut")) &&
  (node.assignee ?? last.member) === last.member &&
  (!last.worktree || existsSync(last.worktree)) &&
  (await anyMember(context, last.member)).retired_at === null;

/** What the check printed or the reviewer wrote. With no attempt left, it was never sent to the member. */
async function lastFailureOutput({ tx }: TeamContext, { id, task_id }: Attempt): Promise<string | null | undefined> {
  const findings = tx
    .selectFrom("evidence")
    .select("output")
    .where("task_id", "=", task_id)
    .where("attempt_id", "=", id);
  return (await findings.where("kind", "in", ["setup", "check", "review"]).orderBy("id", "desc").executeTakeFirst())
    ?.output;
}

/** Goes on in the last attempt's worktree and conversation. It starts afresh only if told to, or if it cannot go on. */
async function retry(
  context: TeamContext,
  node: Node,
  last: Attempt | undefined,
  { comment, afresh }: Remarks & { afresh: boolean },
): Promise<void> {
  const advice = comment && `The operator says: ${comment}`;
  const goesOn = last && !afresh && (await canGoOn(context, node, last));
  const hasBegun = last && (last.notice_id !== null || last.preparation !== "cut");
  await cancelAttemptsAt(context, node, goesOn ? undefined : "the operator started it again");
  const kept = !goesOn && hasBegun && last.worktree ? ` The earlier work is kept in ${last.worktree}.` : "";
  const text = goesOn || !hasBegun ? "The operator had it tried again." : `It starts afresh.${kept}`;
  // Until a node completes, its summary holds what its next attempt should be told.
  const summary = [!goesOn && hasBegun && startedAfresh(last), advice].filter(Boolean).join("\n\n") || null;
  const moved = await moveNode(
    context,
    node,
    { status: "in_progress", summary },
    { kind: "operator", text, output: comment },
  );
  if (!goesOn) return void (await enqueue(context, moved));

  const wasCutOff = last.ended_at === null || last.stage === "cancelled";
  const output = wasCutOff || last.stage === "blocked" ? undefined : await lastFailureOutput(context, last);
  const why = paragraphs(wasCutOff ? CARRY_ON : retryReason(node, last), output && indented(output), advice);
  const turns = turnsOf(context, last.member).where("conversation", "=", last.conversation);
  const told = await turns.where("status", "=", "completed").limit(1).executeTakeFirst();
  await openFollowUp(context, last, {
    // A conversation whose first turn was cut off may not hold the task.
    brief: told ? retryBrief(node, why, checkFor(context, node)) : paragraphs(await workBrief(context, node), why),
    setbacks: pack({ failures: 0, conflicts: 0 }),
    preparation: last.branch ? "catch-up" : null,
  });
}

/** Takes the worktree as it stands. It must still pass its check and its review. */
async function accept(
  context: TeamContext,
  node: Node,
  last: Attempt | undefined,
  { comment, outcome }: Remarks,
): Promise<void> {
  if (!last) throw taskRefusal("wrong-status", `${node.id} has no attempt to accept.`);
  const outcomes = await outcomesFor(context, node);
  if (outcomes.length > 0 && !(outcome ?? last.outcome))
    throw new Refusal("invalid", `outcome: later tasks branch on ${outcomes.map(quote).join(" or ")}.`);
  const attempt = last.ended_at === null ? last : await openFollowUp(context, last, { brief: "" });
  await updateAttempt(context, attempt, {
    stage: "checking",
    summary: comment ?? last.summary ?? "Accepted by the operator.",
    outcome: outcome ?? last.outcome,
    notice_id: last.notice_id,
    accepted: 1,
  });
  const isReviewerGone = node.reviewer !== null && (await anyMember(context, node.reviewer)).retired_at !== null;
  const spec = respecified(node, isReviewerGone ? { reviewer: null } : {});
  await clearReminders(context, node.id);
  await moveNode(
    context,
    node,
    { status: "in_progress", spec },
    { kind: "operator", text: "The operator accepted the work, for checking.", output: comment },
  );
}

interface Remarks {
  comment?: string;
  outcome?: string;
}

export async function resolveNode(
  context: TeamContext,
  node: Node,
  resolution: Resolution,
  remarks: Remarks,
): Promise<void> {
  const graph = await graphNamed(context, node.graph_id);
  checkStatus(graph, "running", "paused", "failed");
  const last = await lastWorkOn(context, node.id);
  const isStuck = node.status === "failed" || last?.stage === "uncertain";
  const isAllowed = {
    retry: isStuck || node.status === "in_progress",
    restart: isStuck || node.status === "in_progress",
    accept: isStuck,
    fail: node.status === "in_progress",
    skip: !isSettled(node),
  }[resolution];
  if (!isAllowed)
    throw taskRefusal("wrong-status", `${node.id} is ${node.status}, so there is nothing to ${resolution}.`);
  if (last?.stage === "merging" && graph.status === "running")
    throw taskRefusal("wrong-status", `${node.id} is being merged. Pause the graph first.`);

  if (resolution === "skip" && isFinalCheck(node))
    throw taskRefusal(
      "not-permitted",
      "A graph completes only when the team's check passes. Mend it, change the check, or cancel the graph.",
    );

  if (resolution === "retry" || resolution === "restart")
    await retry(context, node, last, { ...remarks, afresh: resolution === "restart" });
  else if (resolution === "accept") await accept(context, node, last, remarks);
  else {
    const status = resolution === "skip" ? "skipped" : "failed";
    await cancelAttemptsAt(context, node, `the operator ${status} it`);
    const finding: Finding = {
      kind: resolution === "skip" ? "skip" : "operator",
      text: `The operator ${status} it.`,
      output: remarks.comment,
    };
    const moved = await moveNode(
      context,
      node,
      { status, queue: null, summary: null, outcome: resolution === "skip" ? (remarks.outcome ?? status) : null },
      finding,
    );
    if (resolution === "skip") await skipOver(context, moved);
  }
  if (resolution !== "fail") await resetBreaker(context);
  if (graph.status === "failed") await updateGraph(context, graph.id, { status: "running" });
}

/** A member's nodes go to whoever can take them. Work that it has submitted goes on to the check. */
export async function releaseNodesOf(context: TeamContext, member: string): Promise<void> {
  const open = tasksOf(context)
    .selectAll()
    .where("status", "in", [...UNFINISHED, "failed"])
    .where("owner", "=", member)
    .where("graph_id", "is not", null);
  for (const task of await open.execute()) await reassignNode(context, asNode(task), null);
  for (const attempt of await liveAttempts(context)
    .where("member", "=", member)
    .where("stage", "in", ["preparing", "waiting", "working"])
    .execute()) {
    await cutOff(context, attempt, "cancelled", `${member} left the team`);
    if (attempt.kind === "work") await enqueue(context, await nodeById(context, attempt.task_id));
    else await failTask(context, (await lastWorkOn(context, attempt.task_id)) as Attempt, reviewerGone(member));
  }
}

/** Its host has gone. Nobody knows how far it got, so it waits for the operator. */
export async function markUncertain(context: TeamContext, attempt: Attempt): Promise<void> {
  await cutOff(context, attempt, "uncertain", "the host stopped");
  const text = `The host stopped during ${attempt.member}'s attempt, so it is uncertain. Its work is kept: retry goes on with it, accept checks it as it stands, and restart begins afresh.`;
  const finding: Finding = { kind: "uncertain", text, attemptId: attempt.id };
  await askOperator(
    context,
    await moveNode(context, await nodeById(context, attempt.task_id), {}, finding),
    "stalled",
    finding,
  );
}
