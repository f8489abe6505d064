import { OPERATOR } from "../../core/actor.ts";
import { checkSize } from "../../core/limits.ts";
import type { TeamContext } from "../kernel/context.ts";
import { resetBreaker } from "./breaker.ts";
import { reopenTopic } from "./exchange-limits.ts";
import { appendMessage, deliveriesFor, type Message, type MessageDraft } from "./message-log.ts";

/** The operator is trusted: no screen and no guard, and each post restarts the counts of its topic and of the team. */
export async function postAsOperator(context: TeamContext, post: Omit<MessageDraft, "from">): Promise<Message> {
  checkSize(context.settings.limits, "message", "The message", post.text);
  const draft = { ...post, from: OPERATOR };
  const message = await appendMessage(context, draft, await deliveriesFor(context, draft));
  await reopenTopic(context, message.topic);
  await resetBreaker(context);
  return message;
}
