import { Refusal, StoreFailure } from "../../core/errors.ts";
import { approvalBehind } from "../../domain/channels/notifications.ts";
import { admitSender, type ChatMessage, wasHandled } from "../../domain/channels/telegram/chat.ts";
import { hostTransaction, readOnlyContext } from "../../domain/kernel/context.ts";
import type { Runtime } from "../turns/turn.ts";
import { acknowledge, replyFromChat } from "./chat-posts.ts";

/** Acts on one message from a chat, if it is the operator's and has not been handled. */
export async function handleChatMessage(runtime: Runtime, message: ChatMessage, stopping: AbortSignal): Promise<void> {
  const { chatId, repliesTo, text } = message;
  if (await wasHandled(readOnlyContext(runtime), message)) return;
  if (!(await hostTransaction(runtime, (context) => admitSender(context, message)))) return;
  const escalation = await approvalBehind(readOnlyContext(runtime), "telegram", String(chatId), String(repliesTo));
  let answer: string | undefined;
  try {
    if (escalation) await replyFromChat(runtime, message, escalation);
    else if (text.startsWith("/")) answer = "Reply to an escalation, or say what to tell which team.";
    else answer = await (await import("./relay-model.ts")).relay(runtime, message, stopping);
  } catch (error) {
    if (!(error instanceof Refusal) || error instanceof StoreFailure) throw error;
    answer = error.message;
  }
  await acknowledge(runtime, message, answer);
}
