// A task is handed in, or a question handed to the operator, with no further model call.

import { OPERATOR } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { listOf } from "../../core/text.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { hasWakingMail } from "../../domain/messaging/mail.ts";
import { anyMember } from "../../domain/teams/members.ts";
import { awaitingReply } from "../../domain/turns/mail-handover.ts";
import type { ToolOutput, Turn } from "../turns/turn.ts";

/** Mail that came while the member was writing its last reply may change the work, and its folder is about to be closed. */
export async function refuseOverUnreadMail(turn: Turn, context: TeamContext): Promise<void> {
  // No mail is handed over during a direct prompt.
  if (turn.input.prompt) return;
  const { name } = turn.actor;
  if (await hasWakingMail(context, name, (await anyMember(context, name)).shown))
    throw new Refusal("conflict", "Not handed in, because mail has come for you. Read it, then hand in again.");
}

/** A tool's result. It ends the turn if the work has been handed on and nobody is waiting for a closing text. */
export async function afterHandingOn(
  turn: Turn,
  context: TeamContext,
  tool: string,
  value: unknown,
  text: string,
): Promise<ToolOutput> {
  const { kind, held } = Object(value);
  const isEscalation = tool === "message_teammate" && kind === "escalation" && !held;
  if (turn.input.prompt || !(isEscalation || tool === "task_submit" || tool === "task_blocked")) return { text };
  const waiting = await awaitingReply(context, await anyMember(context, turn.actor.name));
  // An escalation, or the reason for a block, is itself the operator's reply.
  const owed = tool === "task_submit" ? waiting : waiting.filter((name) => name !== OPERATOR);
  if (owed.length === 0) return { text, endsTurn: true };
  return { text: `${text}\nBefore you end your turn, reply to ${listOf(owed)}.` };
}
