import { isAllowedCommand } from "../../../core/command-patterns.ts";
import { Refusal } from "../../../core/errors.ts";
import type { Verdict } from "../../../core/vocabulary.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import { pack, unpack } from "../../../store/columns.ts";
import { lift, stopSubject } from "../../approvals/blocks.ts";
import { type Approval, COMMAND_TOOL, close, commandIn, updateApproval } from "../../approvals/inbox.ts";
import type { Scope } from "../../kernel/context.ts";
import { settleHeldEntry } from "../../knowledge/decisions/submissions.ts";
import { settleHeldMemory } from "../../knowledge/memory/changes.ts";
import { settleAsk } from "../../messaging/asks.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { extendBudget } from "../../spend/budgets.ts";
import { nodeById } from "../../tasks/graphs/graphs.ts";
import { deliverVerdict } from "../../turns/action-gate.ts";
import { resolveNode } from "../graphs/interventions.ts";
import { discardHeld, releaseHeld } from "./held-messages.ts";
import { isAnswerable } from "./view.ts";

/** The operator's words go to whoever is stuck, as a decision, and what was stopped goes on. */
async function reply(scope: Scope, approval: Approval, text: string): Promise<void> {
  const detail = unpack(approval.detail);
  if (detail.about === "node") {
    await postAsOperator(scope, {
      to: null,
      wakes: [],
      kind: "decision",
      topic: approval.topic ?? DEFAULT_TOPIC,
      text,
    });
    return resolveNode(scope, await nodeById(scope, detail.taskId), "retry", { comment: text });
  }
  await lift(scope, (stop) => stopSubject(stop) === approval.subject);
  const message = await postAsOperator(scope, {
    to: approval.member,
    wakes: null,
    kind: "decision",
    topic: approval.topic ?? DEFAULT_TOPIC,
    text,
    replyTo: detail.about === "ask" || detail.about === "question" ? detail.messageId : undefined,
  });
  await settleAsk(scope, message);
}

export async function answer(scope: Scope, approval: Approval, text: string): Promise<void> {
  if (!isAnswerable(approval)) {
    throw new Refusal(
      "invalid",
      `${approval.id} takes a verdict, not an answer: troupe approvals approve ${approval.id}.`,
    );
  }
  await close(scope, approval.id, "answered", text);
  await reply(scope, approval, text);
}

async function grantPatterns(scope: Scope, { id, detail }: Approval, patterns: string[]): Promise<void> {
  const command = commandIn(unpack(detail));
  if (!command) throw new Refusal("invalid", "patterns: none covers a command that asks for the network.");
  if (!isAllowedCommand(command, patterns))
    throw new Refusal("invalid", "patterns: they must cover this very command.");
  await updateApproval(scope, id, { patterns: pack(patterns) });
}

export async function decide(
  scope: Scope,
  approval: Approval,
  decision: { verdict: Verdict; comment?: string; always?: boolean; patterns?: string[] },
): Promise<void> {
  const { verdict, comment, patterns = [] } = decision;
  const always = decision.always || patterns.length > 0;
  const detail = unpack(approval.detail);
  const approved = verdict === "approve";
  if (always && !(approved && detail.about === "action" && detail.tool === COMMAND_TOOL)) {
    throw new Refusal("invalid", "always: goes only with approving a command.");
  }
  if (patterns.length > 0) await grantPatterns(scope, approval, patterns);
  const status = approved ? "approved" : "rejected";
  await close(scope, approval.id, status, comment);

  switch (detail.about) {
    case "action":
      return deliverVerdict(
        scope,
        { ...approval, status, comment: comment ?? null },
        approved ? (always ? "always" : "one") : null,
      );
    case "held":
      return approved ? releaseHeld(scope, detail.messageId) : discardHeld(scope, detail.messageId, comment);
    case "record":
      return (detail.kind === "memory" ? settleHeldMemory : settleHeldEntry)(scope, detail.id, approved);
    case "node": {
      const node = await nodeById(scope, detail.taskId);
      if (approved || node.status !== "failed")
        await resolveNode(scope, node, approved ? "retry" : "fail", { comment });
      return;
    }
    case "warning":
      return;
    case "question":
      return reply(scope, approval, [approved ? "Approved." : "Rejected.", comment].filter(Boolean).join(" "));
  }
  // For the rest, a rejection clears the inbox and leaves things as they stand.
  if (!approved) return;
  if (detail.about !== "stop" || detail.cause === "breaker") {
    return reply(
      scope,
      approval,
      comment || (detail.about === "stall" ? detail.reminder : "Carry on, using your own judgement."),
    );
  }
  if (detail.cause === "budget") await extendBudget(scope, approval.member);
  await lift(scope, (stop) => stopSubject(stop) === approval.subject);
}
