import { Refusal } from "../../../core/errors.ts";
import { digest } from "../../../core/id.ts";
import { storable } from "../../../core/text.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import { tellChat } from "../../approvals/outbox.ts";
import type { HostContext, TeamContext } from "../../kernel/context.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { activeMember } from "../../teams/members.ts";
import { answerApproval } from "../../workflows/approvals/actions.ts";
import { telegramOf, updateTelegram } from "./binding.ts";

export interface ChatMessage {
  chatId: number;
  messageId: number;
  userId: number;
  userName: string;
  text: string;
  repliesTo: number | undefined;
}

/** A bind code is the text, or follows /start or /bind. */
const codeIn = (text: string) =>
  text
    .replace(/^\/(start|bind)(@\w+)?\s+/, "")
    .trim()
    .toLowerCase();

/** Binds the chat if the message holds the code. Otherwise says whether it is the operator's. */
export async function admitSender(
  context: HostContext,
  { chatId, userId, userName, text }: ChatMessage,
): Promise<boolean> {
  const { chat_id, user_id, code_hash, code_expires_at } = await telegramOf(context);
  if (code_hash !== digest(codeIn(text)) || (code_expires_at ?? 0) <= context.now)
    return chat_id === chatId && user_id === userId;
  await context.tx.deleteFrom("telegram_outbox").where("chat_id", "!=", chatId).execute();
  await updateTelegram(context, {
    chat_id: chatId,
    user_id: userId,
    user_name: storable(userName),
    code_hash: null,
    code_expires_at: null,
  });
  await tellChat(context, "This chat is bound to Troupe. Escalations will come here.");
  return false;
}

export const wasHandled = async ({ tx }: HostContext, { chatId, messageId }: ChatMessage) =>
  (
    await tx
      .selectFrom("telegram_seen")
      .selectAll()
      .where("chat_id", "=", chatId)
      .where("message_id", "=", messageId)
      .execute()
  ).length > 0;

/** It goes in the same change as whatever the message caused, so a redelivered one causes nothing. */
export const noteHandled = ({ tx }: HostContext, { chatId: chat_id, messageId: message_id }: ChatMessage) =>
  tx
    .insertInto("telegram_seen")
    .values({ chat_id, message_id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();

/** The escalation whose push the message replies to. */
export const escalationBehind = ({ tx }: HostContext, { chatId, repliesTo = 0 }: ChatMessage) =>
  tx
    .selectFrom("telegram_outbox")
    .innerJoin("approvals", "approvals.id", "approval_id")
    .selectAll("approvals")
    .where("chat_id", "=", chatId)
    .where("message_id", "=", repliesTo)
    .executeTakeFirst();

function checkOpen({ team }: TeamContext): void {
  if (team.archived_at !== null) throw new Refusal("conflict", `${team.name} is archived.`);
}

/** The host, not a model, says what was posted where. */
export async function postFromChat(
  context: TeamContext,
  message: ChatMessage,
  post: { text: string; topic?: string | null; to?: string | null },
): Promise<void> {
  checkOpen(context);
  const to = post.to ? (await activeMember(context, post.to)).name : null;
  const { topic, text } = await postAsOperator(context, {
    to,
    wakes: null,
    kind: "note",
    topic: post.topic || DEFAULT_TOPIC,
    text: post.text,
  });
  await noteHandled(context, message);
  await tellChat(context, `Posted to ${context.team.name} #${topic}${to ? `, for ${to}` : ""}:\n\n${text}`);
}

/** A reply answers the escalation if that is still open, and is an ordinary post to its topic if not. */
export async function replyFromChat(context: TeamContext, message: ChatMessage): Promise<void> {
  checkOpen(context);
  // A host that was frozen may wake to a message that another has dealt with.
  if (await wasHandled(context, message)) return;
  const approval = await escalationBehind(context, message);
  if (approval?.status !== "pending")
    return postFromChat(context, message, { text: message.text, topic: approval?.topic });
  await answerApproval(context, approval, message.text);
  await noteHandled(context, message);
  await tellChat(context, `Posted to ${context.team.name} #${approval.topic ?? DEFAULT_TOPIC}, as your answer.`);
}
