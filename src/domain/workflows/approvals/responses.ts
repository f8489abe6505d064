import { isAllowedCommand } from "../../../core/command-patterns.ts";
import { Refusal } from "../../../core/errors.ts";
import type { Verdict } from "../../../core/vocabulary.ts";
import { pack, unpack } from "../../../store/columns.ts";
import { type Approval, COMMAND_TOOL, closeApproval, commandIn, updateApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { restartBreakerCount } from "../../messaging/breaker.ts";
import { handlerOf } from "./handlers.ts";

export async function answerApproval(context: TeamContext, approval: Approval, text: string): Promise<void> {
  const { id } = approval;
  const { answer } = handlerOf(approval);
  if (!answer) throw new Refusal("invalid", `${id} takes a verdict, not an answer: troupe approvals approve ${id}.`);
  await closeApproval(context, id, "answered", text);
  await answer({ context, approval, text, always: false });
}

async function grantPatterns(context: TeamContext, { id, detail }: Approval, patterns: string[]): Promise<void> {
  const command = commandIn(unpack(detail));
  if (!command) throw new Refusal("invalid", "patterns: none covers a command that asks for the network.");
  if (!isAllowedCommand(command, patterns))
    throw new Refusal("invalid", "patterns: they must cover this very command.");
  await updateApproval(context, id, { patterns: pack(patterns) });
}

/** Does a verdict's slow work, and returns the change that records it and carries it out. */
export async function prepareVerdict(
  steps: StepwiseContext,
  item: Approval,
  decision: { verdict: Verdict; comment?: string; always?: boolean; patterns?: string[] },
): Promise<(context: TeamContext, approval: Approval) => Promise<void>> {
  const { verdict, patterns = [] } = decision;
  const comment = decision.comment?.trim() || undefined;
  const always = decision.always || patterns.length > 0;
  const detail = unpack(item.detail);
  const approved = verdict === "approve";
  if (always && !(approved && detail.about === "action" && detail.tool === COMMAND_TOOL)) {
    throw new Refusal("invalid", "always: goes only with approving a command.");
  }
  const run = await handlerOf(item)[verdict].prepare(steps, comment);
  const status = approved ? "approved" : "rejected";
  return async (context, approval) => {
    if (patterns.length > 0) await grantPatterns(context, approval, patterns);
    await closeApproval(context, approval.id, status, comment);
    await restartBreakerCount(context);
    await run({ context, approval: { ...approval, status, comment: comment ?? null }, text: comment, always });
  };
}
