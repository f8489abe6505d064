import { OPERATOR } from "../../core/actor.ts";
import { checkSize } from "../../core/limits.ts";
import type { TeamContext } from "../kernel/context.ts";
import { resetBreaker } from "./breaker.ts";
import { reopenTopic } from "./exchange-limits.ts";
import { appendMessage, deliveriesFor, type Message, type MessageDraft } from "./message-log.ts";
import { topicNamed } from "./topics.ts";

type Post = Omit<MessageDraft, "from">;

/** The operator is trusted, so no screen or guard applies. This leaves an escalated topic and a parked team as they are. */
export async function remarkAsOperator(context: TeamContext, post: Post): Promise<Message> {
  checkSize(context.settings.limits, "message", "The message", post.text);
  const draft = { ...post, from: OPERATOR };
  return appendMessage(context, draft, await deliveriesFor(context, draft));
}

/** A post also reopens its topic, and restarts the team's breaker. */
export async function postAsOperator(context: TeamContext, post: Post): Promise<Message> {
  const topic = await topicNamed(context, post.topic);
  const message = await remarkAsOperator(context, post);
  await reopenTopic(context, topic);
  await resetBreaker(context);
  return message;
}
