import { digest } from "../../../core/id.ts";
import { storable } from "../../../core/text.ts";
import { queueNotification } from "../../approvals/outbox.ts";
import type { HostContext } from "../../kernel/context.ts";
import { clearOutbox } from "../notifications.ts";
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
  await clearOutbox(context, "telegram", String(chatId));
  await updateTelegram(context, {
    chat_id: chatId,
    user_id: userId,
    user_name: storable(userName),
    code_hash: null,
    code_expires_at: null,
  });
  await queueNotification(context, "telegram", "This chat is bound to Troupe. Escalations will come here.");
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

/** Telegram gives a message again if the host died before confirming it. */
export const noteHandled = ({ tx }: HostContext, { chatId: chat_id, messageId: message_id }: ChatMessage) =>
  tx
    .insertInto("telegram_seen")
    .values({ chat_id, message_id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
