import { plural, quote } from "../../core/text.ts";
import { park, withdraw } from "../approvals/inbox.ts";
import { lift, stop } from "../approvals/stops.ts";
import type { Scope } from "../scope.ts";
import { type Message, notify } from "./log.ts";
import { setTopicStatus, type Topic, topicNamed, updateTopic } from "./topics.ts";

const subjectOf = (topic: Topic) => `topic:${topic.key}`;

export async function countExchange(scope: Scope, topic: string): Promise<void> {
  await updateTopic(scope, topic)
    .set((eb) => ({ exchanges: eb("exchanges", "+", 1) }))
    .execute();
  await scope.tx
    .updateTable("teams")
    .set((eb) => ({ exchanges: eb("exchanges", "+", 1) }))
    .where("id", "=", scope.team.id)
    .execute();
}

export async function escalateTopic(scope: Scope, topic: Topic, last: Message): Promise<void> {
  const spent = `${plural(scope.team.topic_budget, "exchange")} passed with no agreement`;
  await setTopicStatus(scope, topic, "escalated");
  await notify(scope, {
    kind: "escalation",
    topic: topic.name,
    text: `This topic is escalated to the operator: ${spent}. Stop discussing it until the operator answers.`,
  });
  await park(scope, {
    kind: "escalation",
    subject: subjectOf(topic),
    topic: topic.name,
    summary: `Team ${scope.team.name}, topic ${quote(topic.name)} needs your decision: ${spent}.`,
    detail: { about: "topic", messageId: last.id, text: last.text },
  });
}

export async function tripBreaker(scope: Scope, topic: string): Promise<void> {
  const reason = `${plural(scope.team.breaker, "exchange")} passed with no progress on any topic.`;
  await notify(scope, { kind: "escalation", topic, text: `The team is parked until the operator answers: ${reason}` });
  await stop(scope, { member: null, cause: "breaker", reason, topic });
}

export async function resetBreaker(scope: Scope): Promise<void> {
  await scope.tx.updateTable("teams").set({ exchanges: 0 }).where("id", "=", scope.team.id).execute();
  await lift(scope, ({ cause }) => cause === "breaker");
}

/** An operator's post, an agreed contract or a finished task: the counts start again, and what they stopped goes on. */
export async function recordProgress(scope: Scope, name: string, { agreed = false } = {}): Promise<void> {
  const topic = await topicNamed(scope, name);
  if (topic.exchanges > 0) await updateTopic(scope, name).set({ exchanges: 0 }).execute();
  if (topic.status === "escalated") await withdraw(scope, subjectOf(topic));
  if (agreed || topic.status === "escalated") await setTopicStatus(scope, topic, agreed ? "agreed" : "open");
  await resetBreaker(scope);
}
