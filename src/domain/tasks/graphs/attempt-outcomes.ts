import { Refusal } from "../../../core/errors.ts";
import { clip, nameKey, quote } from "../../../core/text.ts";
import type { ApprovalKind } from "../../../core/vocabulary.ts";
import { verdicts } from "../../../core/vocabulary.ts";
import { pack, unpack } from "../../../store/columns.ts";
import { addToInbox } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { resetBreaker } from "../../messaging/breaker.ts";
import { recordProgress } from "../../messaging/exchange-limits.ts";
import { notify } from "../../messaging/message-log.ts";
import { anyMember } from "../../teams/members.ts";
import type { Task } from "../tasks.ts";
import { clearReminders, taskSubject } from "../tasks.ts";
import type { Attempt } from "./attempts.ts";
import { lastWorkOn, openFollowUp, undeliveredBrief, updateAttempt, withdrawActionsFor } from "./attempts.ts";
import { outcomesFor, reviewBrief, setbackBrief } from "./briefs.ts";
import type { Finding, Node } from "./graphs.ts";
import { isFinalCheck, moveNode, nodeById } from "./graphs.ts";
import { moveOnFrom } from "./ready-queues.ts";

// An attempt's way from its submission through the check, the review and the merge, and back when one of them fails.

/** After this many, a conflict is the operator's. They do not count as failures, since nobody was at fault. */
const CONFLICTS = 3;

const recordFinding = (
  context: TeamContext,
  attempt: Attempt,
  node: Node,
  finding: Finding,
  change: Partial<Task> = {},
) => moveNode(context, node, change, { ...finding, attemptId: attempt.id });

export async function askOperator(
  context: TeamContext,
  node: Node,
  kind: ApprovalKind,
  { text, output }: Finding,
): Promise<void> {
  await clearReminders(context, node.id);
  await addToInbox(context, {
    kind,
    subject: taskSubject(node.id),
    topic: node.topic,
    summary: `Task ${node.key} of the graph ${node.topic} (${node.id}) needs you. ${clip(text, 600)}`,
    detail: { about: "node", taskId: node.id, graphId: node.graph_id, text: output ?? text },
  });
}

/** The node has failed, until the operator says otherwise. */
export async function failTask(
  context: TeamContext,
  attempt: Attempt,
  finding: Finding,
  stage: "failed" | "blocked" = "failed",
): Promise<void> {
  await updateAttempt(context, attempt, { stage });
  const node = await recordFinding(context, attempt, await nodeById(context, attempt.task_id), finding, {
    status: "failed",
  });
  await askOperator(context, node, "escalation", finding);
}

/** Hands the work back to its member, if it has a try left. With `catchUp`, the graph's branch is merged in first. */
export async function sendBack(
  context: TeamContext,
  attempt: Attempt,
  finding: Finding,
  catchUp = false,
): Promise<void> {
  const node = await nodeById(context, attempt.task_id);
  const setbacks = unpack(attempt.setbacks);
  setbacks[finding.kind === "conflict" ? "conflicts" : "failures"]++;
  const isGone = (await anyMember(context, attempt.member)).retired_at !== null;
  if (isGone || setbacks.failures >= node.maxAttempts || setbacks.conflicts > CONFLICTS) {
    return failTask(context, attempt, {
      ...finding,
      text: `${finding.text} ${isGone ? `${attempt.member} has left the team.` : "No attempt is left."}`,
    });
  }
  await updateAttempt(context, attempt, { stage: "failed" });
  await recordFinding(context, attempt, node, finding);
  await openFollowUp(context, attempt, {
    brief: undeliveredBrief(attempt) + setbackBrief(node, finding, node.maxAttempts - setbacks.failures),
    setbacks: pack(setbacks),
    preparation: catchUp ? "catch-up" : null,
  });
}

/** `leftOut` names the member's files that were not merged. */
export async function completeAttempt(
  context: TeamContext,
  attempt: Attempt,
  merged: string | null,
  leftOut?: string,
): Promise<void> {
  const { summary, outcome, member } = await updateAttempt(context, attempt, { stage: "completed" });
  const node = await nodeById(context, attempt.task_id);
  const fate = !merged
    ? "Completed"
    : attempt.head === attempt.base
      ? "Completed with no file changed"
      : `Merged as ${merged.slice(0, 10)}`;
  const text = `${fate}, ${node.checked_by ? "checked" : "unchecked"}.${leftOut ? ` ${leftOut}` : ""}`;
  await moveOnFrom(
    context,
    await recordFinding(
      context,
      attempt,
      node,
      { kind: merged ? "merge" : "finish", text },
      { status: "completed", summary, outcome, merged },
    ),
  );
  await recordProgress(context, node.topic);
  await resetBreaker(context);
  await withdrawActionsFor(context, node);
  await notify(context, {
    to: member,
    topic: node.topic,
    text: `Your task ${node.id}, ${quote(node.subject)}, is done. ${text}`,
  });
}

async function passReview(context: TeamContext, attempt: Attempt, node: Node): Promise<void> {
  if (node.mutates) await updateAttempt(context, attempt, { stage: "merging" });
  else await completeAttempt(context, attempt, null);
}

/** `check` is what was run and what it printed, or undefined if there was nothing to run. */
export async function passCheck(
  context: TeamContext,
  attempt: Attempt,
  check: ({ command: string } & Pick<Finding, "output" | "outputId">) | undefined,
  diff: string,
): Promise<void> {
  const text = check ? `Passed: ${check.command}` : "It has no check.";
  const node = await recordFinding(
    context,
    attempt,
    await nodeById(context, attempt.task_id),
    { kind: "check", text, output: check?.output, outputId: check?.outputId },
    { checked_by: check?.command ?? null },
  );
  const isHostsOwn = node.merges ? attempt.notice_id === null : isFinalCheck(node) && attempt.head === attempt.base;
  if (!node.reviewer || isHostsOwn) return passReview(context, attempt, node);
  if ((await anyMember(context, node.reviewer)).retired_at !== null)
    return failTask(context, attempt, reviewerGone(node.reviewer));
  await updateAttempt(context, attempt, { stage: "reviewing" });
  const conversation = `${node.reviewer}/${attempt.id}`;
  await openFollowUp(context, attempt, {
    kind: "review",
    number: attempt.number,
    member: node.reviewer,
    conversation,
    brief: await reviewBrief(context, node, attempt, { diff, checkOutput: check?.output ?? "" }),
  });
}

export const reviewerGone = (name: string): Finding => ({
  kind: "review",
  text: `Its reviewer, ${name}, has left the team. Accept it to review it yourself.`,
});

export async function submitAttempt(
  context: TeamContext,
  attempt: Attempt,
  summary: string,
  outcome: string | null,
): Promise<void> {
  const node = await nodeById(context, attempt.task_id);
  const outcomes = attempt.kind === "review" ? verdicts : await outcomesFor(context, node);
  const verdict = verdicts.find((word) => nameKey(outcome ?? "").startsWith(word));
  if (attempt.kind === "review" ? !verdict : outcomes.length > 0 && !outcome) {
    throw new Refusal("invalid", `outcome: must say which way it went: ${outcomes.map(quote).join(" or ")}.`);
  }
  await clearReminders(context, node.id);
  if (attempt.kind === "work") {
    await updateAttempt(context, attempt, { stage: "checking", summary, outcome });
    await recordFinding(context, attempt, node, {
      kind: "submit",
      text: `Submitted by ${attempt.member}.`,
      output: summary,
    });
    return;
  }
  await updateAttempt(context, attempt, { stage: "completed", summary, outcome: verdict });
  const work = (await lastWorkOn(context, node.id)) as Attempt;
  const finding: Finding = {
    kind: "review",
    text: `${attempt.member} ${verdict === "approve" ? "approved" : "rejected"} it.`,
    output: summary,
  };
  if (verdict === "reject") return sendBack(context, work, finding);
  await passReview(context, work, await recordFinding(context, attempt, node, finding));
}

export async function reportBlocked(context: TeamContext, attempt: Attempt, reason: string): Promise<void> {
  const finding: Finding = { kind: "blocked", text: `${attempt.member} is blocked: ${reason}` };
  await updateAttempt(context, attempt, { stage: "blocked", summary: reason });
  const work = (await lastWorkOn(context, attempt.task_id)) as Attempt;
  await failTask(context, work, finding, "blocked");
}
