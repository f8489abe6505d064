import { Refusal } from "../../../core/errors.ts";
import { clip, nameKey, quote } from "../../../core/text.ts";
import type { ApprovalKind } from "../../../core/vocabulary.ts";
import { verdicts } from "../../../core/vocabulary.ts";
import { pack, unpack } from "../../../store/columns.ts";
import { park } from "../../approvals/inbox.ts";
import type { Scope } from "../../kernel/context.ts";
import { recordProgress } from "../../messaging/exchange-limits.ts";
import { notify } from "../../messaging/message-log.ts";
import { anyMember } from "../../teams/members.ts";
import type { Task } from "../tasks.ts";
import { clearReminders, taskSubject } from "../tasks.ts";
import type { Attempt } from "./attempts.ts";
import { followUp, lastWorkOn, untoldBrief, updateAttempt } from "./attempts.ts";
import { outcomesFor, reviewBrief, setbackBrief } from "./briefs.ts";
import type { Finding, Node } from "./graphs.ts";
import { isFinalCheck, moveNode, nodeById } from "./graphs.ts";
import { moveOnFrom } from "./ready-queues.ts";

// An attempt's way from its submission through the check, the review and the merge, and back when one of them fails.

/** After this many, a conflict is the operator's. They do not count as failures, since nobody was at fault. */
const CONFLICTS = 3;

const note = (scope: Scope, attempt: Attempt, node: Node, finding: Finding, change: Partial<Task> = {}) =>
  moveNode(scope, node, change, { ...finding, attemptId: attempt.id });

export async function askOperator(
  scope: Scope,
  node: Node,
  kind: ApprovalKind,
  { text, output }: Finding,
): Promise<void> {
  await clearReminders(scope, node.id);
  await park(scope, {
    kind,
    subject: taskSubject(node.id),
    topic: node.topic,
    summary: `Task ${node.key} of the graph ${node.topic} (${node.id}) needs you. ${clip(text, 600)}`,
    detail: { about: "node", taskId: node.id, graphId: node.graph_id, text: output ?? text },
  });
}

/** The node has failed, until the operator says otherwise. */
export async function giveUp(
  scope: Scope,
  attempt: Attempt,
  finding: Finding,
  stage: "failed" | "blocked" = "failed",
): Promise<void> {
  await updateAttempt(scope, attempt, { stage });
  const node = await note(scope, attempt, await nodeById(scope, attempt.task_id), finding, { status: "failed" });
  await askOperator(scope, node, "escalation", finding);
}

/** Hands the work back to its member, if it has a try left. With `catchUp`, the graph's branch is merged in first. */
export async function sendBack(scope: Scope, attempt: Attempt, finding: Finding, catchUp = false): Promise<void> {
  const node = await nodeById(scope, attempt.task_id);
  const setbacks = unpack(attempt.setbacks);
  setbacks[finding.kind === "conflict" ? "conflicts" : "failures"]++;
  const isGone = (await anyMember(scope, attempt.member)).retired_at !== null;
  if (isGone || setbacks.failures >= node.maxAttempts || setbacks.conflicts > CONFLICTS) {
    return giveUp(scope, attempt, {
      ...finding,
      text: `${finding.text} ${isGone ? `${attempt.member} has left the team.` : "No attempt is left."}`,
    });
  }
  await updateAttempt(scope, attempt, { stage: "failed" });
  await note(scope, attempt, node, finding);
  await followUp(scope, attempt, {
    brief: untoldBrief(attempt) + setbackBrief(node, finding),
    setbacks: pack(setbacks),
    preparation: catchUp ? "catch-up" : null,
  });
}

/** `leftOut` names the member's files that were not merged. */
export async function complete(scope: Scope, attempt: Attempt, merged: string | null, leftOut?: string): Promise<void> {
  const { summary, outcome, member } = await updateAttempt(scope, attempt, { stage: "completed" });
  const node = await nodeById(scope, attempt.task_id);
  const fate = !merged
    ? "Completed"
    : attempt.head === attempt.base
      ? "Completed with no file changed"
      : `Merged as ${merged.slice(0, 10)}`;
  const text = `${fate}, ${node.checked_by ? "checked" : "unchecked"}.${leftOut ? ` ${leftOut}` : ""}`;
  await moveOnFrom(
    scope,
    await note(
      scope,
      attempt,
      node,
      { kind: merged ? "merge" : "finish", text },
      { status: "completed", summary, outcome, merged },
    ),
  );
  await recordProgress(scope, node.topic);
  await notify(scope, {
    to: member,
    topic: node.topic,
    text: `Your task ${node.id}, ${quote(node.subject)}, is done. ${text}`,
  });
}

async function passReview(scope: Scope, attempt: Attempt, node: Node): Promise<void> {
  if (node.mutates) await updateAttempt(scope, attempt, { stage: "merging" });
  else await complete(scope, attempt, null);
}

/** `check` is what was run and what it printed, or undefined if there was nothing to run. */
export async function passCheck(
  scope: Scope,
  attempt: Attempt,
  check: ({ command: string } & Pick<Finding, "output" | "outputId">) | undefined,
  diff: string,
): Promise<void> {
  const text = check ? `Passed: ${check.command}` : "It has no check.";
  const node = await note(
    scope,
    attempt,
    await nodeById(scope, attempt.task_id),
    { kind: "check", text, output: check?.output, outputId: check?.outputId },
    { checked_by: check?.command ?? null },
  );
  if (!node.reviewer || (isFinalCheck(node) && attempt.head === attempt.base)) return passReview(scope, attempt, node);
  if ((await anyMember(scope, node.reviewer)).retired_at !== null)
    return giveUp(scope, attempt, reviewerGone(node.reviewer));
  await updateAttempt(scope, attempt, { stage: "reviewing" });
  const conversation = `${node.reviewer}/${attempt.id}`;
  await followUp(scope, attempt, {
    kind: "review",
    number: attempt.number,
    member: node.reviewer,
    conversation,
    brief: await reviewBrief(scope, node, attempt, diff),
  });
}

export const reviewerGone = (name: string): Finding => ({
  kind: "review",
  text: `Its reviewer, ${name}, has left the team. Accept it to review it yourself.`,
});

export async function submit(scope: Scope, attempt: Attempt, summary: string, outcome: string | null): Promise<void> {
  const node = await nodeById(scope, attempt.task_id);
  const outcomes = attempt.kind === "review" ? verdicts : await outcomesFor(scope, node);
  const verdict = verdicts.find((word) => nameKey(outcome ?? "").startsWith(word));
  if (attempt.kind === "review" ? !verdict : outcomes.length > 0 && !outcome) {
    throw new Refusal("invalid", `outcome: must say which way it went: ${outcomes.map(quote).join(" or ")}.`);
  }
  await clearReminders(scope, node.id);
  if (attempt.kind === "work") {
    await updateAttempt(scope, attempt, { stage: "checking", summary, outcome });
    await note(scope, attempt, node, { kind: "submit", text: `Submitted by ${attempt.member}.`, output: summary });
    return;
  }
  await updateAttempt(scope, attempt, { stage: "completed", summary, outcome: verdict });
  const work = (await lastWorkOn(scope, node.id)) as Attempt;
  const finding: Finding = {
    kind: "review",
    text: `${attempt.member} ${verdict === "approve" ? "approved" : "rejected"} it.`,
    output: summary,
  };
  if (verdict === "reject") return sendBack(scope, work, finding);
  await passReview(scope, work, await note(scope, attempt, node, finding));
}

export async function block(scope: Scope, attempt: Attempt, reason: string): Promise<void> {
  const finding: Finding = { kind: "blocked", text: `${attempt.member} is blocked: ${reason}` };
  await updateAttempt(scope, attempt, { stage: "blocked", summary: reason });
  const work = (await lastWorkOn(scope, attempt.task_id)) as Attempt;
  await giveUp(scope, work, finding, "blocked");
}
