import { isAllowedCommand } from "../../../core/command-patterns.ts";
import { Refusal } from "../../../core/errors.ts";
import type { Verdict } from "../../../core/vocabulary.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import { pack, unpack } from "../../../store/columns.ts";
import { blockSubject, clearBlocks } from "../../approvals/blocks.ts";
import { type Approval, COMMAND_TOOL, closeApproval, commandIn, updateApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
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
async function reply(context: TeamContext, approval: Approval, text: string): Promise<void> {
  const detail = unpack(approval.detail);
  if (detail.about === "node") {
    await postAsOperator(context, {
      to: null,
      wakes: [],
      kind: "decision",
      topic: approval.topic ?? DEFAULT_TOPIC,
      text,
    });
    return resolveNode(context, await nodeById(context, detail.taskId), "retry", { comment: text });
  }
  await clearBlocks(context, (stop) => blockSubject(stop) === approval.subject);
  const message = await postAsOperator(context, {
    to: approval.member,
    wakes: null,
    kind: "decision",
    topic: approval.topic ?? DEFAULT_TOPIC,
    text,
    replyTo: detail.about === "ask" || detail.about === "question" ? detail.messageId : undefined,
  });
  await settleAsk(context, message);
}

export async function answerApproval(context: TeamContext, approval: Approval, text: string): Promise<void> {
  if (!isAnswerable(approval)) {
    throw new Refusal(
      "invalid",
      `${approval.id} takes a verdict, not an answer: troupe approvals approve ${approval.id}.`,
    );
  }
  await closeApproval(context, approval.id, "answered", text);
  await reply(context, approval, text);
}

async function grantPatterns(context: TeamContext, { id, detail }: Approval, patterns: string[]): Promise<void> {
  const command = commandIn(unpack(detail));
  if (!command) throw new Refusal("invalid", "patterns: none covers a command that asks for the network.");
  if (!isAllowedCommand(command, patterns))
    throw new Refusal("invalid", "patterns: they must cover this very command.");
  await updateApproval(context, id, { patterns: pack(patterns) });
}

export async function decideApproval(
  context: TeamContext,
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
  if (patterns.length > 0) await grantPatterns(context, approval, patterns);
  const status = approved ? "approved" : "rejected";
  await closeApproval(context, approval.id, status, comment);

  switch (detail.about) {
    case "action":
      return deliverVerdict(
        context,
        { ...approval, status, comment: comment ?? null },
        approved ? (always ? "always" : "one") : null,
      );
    case "held":
      return approved ? releaseHeld(context, detail.messageId) : discardHeld(context, detail.messageId, comment);
    case "record":
      return (detail.kind === "memory" ? settleHeldMemory : settleHeldEntry)(context, detail.id, approved);
    case "node": {
      const node = await nodeById(context, detail.taskId);
      if (approved || node.status !== "failed")
        await resolveNode(context, node, approved ? "retry" : "fail", { comment });
      return;
    }
    case "warning":
      return;
    case "question":
      return reply(context, approval, [approved ? "Approved." : "Rejected.", comment].filter(Boolean).join(" "));
  }
  // For the rest, a rejection clears the inbox and leaves things as they stand.
  if (!approved) return;
  if (detail.about !== "stop" || detail.cause === "breaker") {
    return reply(
      context,
      approval,
      comment || (detail.about === "stall" ? detail.reminder : "Carry on, using your own judgement."),
    );
  }
  if (detail.cause === "budget") await extendBudget(context, approval.member);
  await clearBlocks(context, (stop) => blockSubject(stop) === approval.subject);
}
