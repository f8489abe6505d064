import { plural, quote } from "../../core/text.ts";
import { addToInbox, withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { type Message, notify } from "./message-log.ts";
import { setTopicStatus, type Topic, topicNamed, updateTopic } from "./topics.ts";

export const topicSubject = (topic: Topic) => `topic:${topic.key}`;

export async function escalateTopic(context: TeamContext, topic: Topic, last: Message): Promise<void> {
  const spent = `${plural(context.team.topic_budget, "exchange")} passed with no agreement`;
  await setTopicStatus(context, topic, "escalated");
  await notify(context, {
    kind: "escalation",
    topic: topic.name,
    text: `This topic is escalated to the operator: ${spent}. Stop discussing it until the operator answers.`,
  });
  await addToInbox(context, {
    kind: "escalation",
    subject: topicSubject(topic),
    topic: topic.name,
    summary: `Team ${context.team.name}, topic ${quote(topic.name)} needs your decision: ${spent}.`,
    detail: { about: "topic", messageId: last.id, text: last.text },
  });
}

async function restartCount(context: TeamContext, topic: Topic): Promise<void> {
  if (topic.exchanges > 0) await updateTopic(context, topic.name).set({ exchanges: 0 }).execute();
}

/** A contract's first agreement, or a task's first completion. An escalated topic stays as it is. */
export async function recordProgress(context: TeamContext, name: string): Promise<void> {
  const topic = await topicNamed(context, name);
  if (topic.status !== "escalated") await restartCount(context, topic);
}

/** The operator has posted to the topic. Nothing else reopens one that is escalated. */
export async function reopenTopic(context: TeamContext, topic: Topic): Promise<void> {
  await restartCount(context, topic);
  if (topic.status !== "escalated") return;
  await withdrawApproval(context, topicSubject(topic));
  await setTopicStatus(context, topic, "open");
}
