import { OPERATOR } from "../../core/actor.ts";
import { codeOf } from "../../core/errors.ts";

import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import type { InputOf, OperationName, OutputOf } from "../../domain/all-operations.ts";
import type { Approval } from "../../domain/approvals/inbox.ts";
import { queueNotification } from "../../domain/approvals/outbox.ts";
import { type ChatMessage, noteHandled } from "../../domain/channels/telegram/chat.ts";
import { invoke } from "../../domain/invoke.ts";
import { hostTransaction, readOnlyContext } from "../../domain/kernel/context.ts";
import type { Runtime } from "../turns/turn.ts";

// The bound chat acts as the owner, through the same operations as any other caller.

const asOwner = <Name extends OperationName>(runtime: Runtime, name: Name, input: InputOf<Name>) =>
  invoke(runtime, { actor: { role: "owner" } }, name, input) as Promise<OutputOf<Name>>;

/** Marks a message as handled, and tells the chat what came of it. */
export const acknowledge = (runtime: Runtime, message: ChatMessage, text: string | undefined) =>
  hostTransaction(runtime, async (context) => {
    await noteHandled(context, message);
    if (text) await queueNotification(context, "telegram", text);
  });

interface Post {
  team: string;
  text: string;
  topic?: string | null;
  to?: string | null;
}

/** The host, not a model, says what was posted where. Its key keeps a message that comes again from being posted twice. */
export async function postFromChat(runtime: Runtime, message: ChatMessage, post: Post, number = 0): Promise<void> {
  const { name, id: project_id } = await asOwner(runtime, "team_get", { project_id: post.team });
  const key = `telegram/${message.chatId}/${message.messageId}/${number}`;
  // If the host died after posting, its model may word the post differently this time. The first one stands.
  const earlier = await readOnlyContext(runtime)
    .tx.selectFrom("messages")
    .select("text")
    .where("team_id", "=", project_id)
    .where("sender", "=", OPERATOR)
    .where("idempotency_key", "=", key)
    .executeTakeFirst();
  const { topic, to, text } = await asOwner(runtime, "team_post", {
    project_id,
    text: earlier?.text ?? post.text,
    topic: post.topic ?? undefined,
    to: post.to ?? undefined,
    idempotency_key: key,
  });
  await acknowledge(runtime, message, `Posted to ${name} #${topic}${to ? `, for ${to}` : ""}:\n\n${text}`);
}

/** A post to a finished graph's topic would have members edit the user's own checkout, so a reply becomes a checked change. */
async function requestChangesFromChat(runtime: Runtime, message: ChatMessage, graph_id: string): Promise<void> {
  const { name } = await asOwner(runtime, "graph_request_changes", { graph_id, comment: message.text });
  await acknowledge(runtime, message, `The team is making that change to ${name}.`);
}

/** A reply answers the item if that is still open and takes an answer, and is an ordinary post to its topic if not. */
export async function replyFromChat(runtime: Runtime, message: ChatMessage, escalation: Approval): Promise<void> {
  const { id, team_id: team, topic } = escalation;
  const { text } = message;
  const { kind, graphId, answerable } = await asOwner(runtime, "approval_get", { id });
  if (kind === "review" && graphId) return requestChangesFromChat(runtime, message, graphId);
  if (!answerable) return postFromChat(runtime, message, { team, text, topic });
  const item = await asOwner(runtime, "question_answer", { id, text }).catch((error) =>
    codeOf(error) === "conflict" ? asOwner(runtime, "approval_get", { id }) : Promise.reject(error),
  );
  // It may have been answered by this very message, if the host died before noting that.
  if (item.status !== "answered" || item.comment !== text) return postFromChat(runtime, message, { team, text, topic });
  await acknowledge(runtime, message, `Posted to ${item.team} #${topic ?? DEFAULT_TOPIC}, as your answer.`);
}
