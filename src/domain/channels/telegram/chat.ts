import { Refusal } from "../../../core/errors.ts";
import { digest } from "../../../core/id.ts";
import { storable } from "../../../core/text.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import { tellChat } from "../../approvals/outbox.ts";
import type { HostScope, Scope } from "../../kernel/context.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { activeMember } from "../../teams/members.ts";
import { answer } from "../../workflows/approvals/actions.ts";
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
export async function admit(scope: HostScope, { chatId, userId, userName, text }: ChatMessage): Promise<boolean> {
  const { chat_id, user_id, code_hash, code_expires_at } = await telegramOf(scope);
  if (code_hash !== digest(codeIn(text)) || (code_expires_at ?? 0) <= scope.now)
    return chat_id === chatId && user_id === userId;
  await scope.tx.deleteFrom("telegram_outbox").where("chat_id", "!=", chatId).execute();
  await updateTelegram(scope, {
    chat_id: chatId,
    user_id: userId,
    user_name: storable(userName),
    code_hash: null,
    code_expires_at: null,
  });
  await tellChat(scope, "This chat is bound to Troupe. Escalations will come here.");
  return false;
}

export const wasHandled = async ({ tx }: HostScope, { chatId, messageId }: ChatMessage) =>
  (
    await tx
      .selectFrom("telegram_seen")
      .selectAll()
      .where("chat_id", "=", chatId)
      .where("message_id", "=", messageId)
      .execute()
  ).length > 0;

/** It goes in the same change as whatever the message caused, so a redelivered one causes nothing. */
export const noteHandled = ({ tx }: HostScope, { chatId: chat_id, messageId: message_id }: ChatMessage) =>
  tx
    .insertInto("telegram_seen")
    .values({ chat_id, message_id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();

/** The escalation whose push the message replies to. */
export const escalationBehind = ({ tx }: HostScope, { chatId, repliesTo = 0 }: ChatMessage) =>
  tx
    .selectFrom("telegram_outbox")
    .innerJoin("approvals", "approvals.id", "approval_id")
    .selectAll("approvals")
    .where("chat_id", "=", chatId)
    .where("message_id", "=", repliesTo)
    .executeTakeFirst();

function checkOpen({ team }: Scope): void {
  if (team.archived_at !== null) throw new Refusal("conflict", `${team.name} is archived.`);
}

/** The host, not a model, says what was posted where. */
export async function postFromChat(
  scope: Scope,
  message: ChatMessage,
  post: { text: string; topic?: string | null; to?: string | null },
): Promise<void> {
  checkOpen(scope);
  const to = post.to ? (await activeMember(scope, post.to)).name : null;
  const { topic, text } = await postAsOperator(scope, {
    to,
    wakes: null,
    kind: "note",
    topic: post.topic || DEFAULT_TOPIC,
    text: post.text,
  });
  await noteHandled(scope, message);
  await tellChat(scope, `Posted to ${scope.team.name} #${topic}${to ? `, for ${to}` : ""}:\n\n${text}`);
}

/** A reply answers the escalation if that is still open, and is an ordinary post to its topic if not. */
export async function replyFromChat(scope: Scope, message: ChatMessage): Promise<void> {
  checkOpen(scope);
  // A host that was frozen may wake to a message that another has dealt with.
  if (await wasHandled(scope, message)) return;
  const approval = await escalationBehind(scope, message);
  if (approval?.status !== "pending")
    return postFromChat(scope, message, { text: message.text, topic: approval?.topic });
  await answer(scope, approval, message.text);
  await noteHandled(scope, message);
  await tellChat(scope, `Posted to ${scope.team.name} #${approval.topic ?? DEFAULT_TOPIC}, as your answer.`);
}
