import { sql } from "kysely";
import { nameKey, plural, quote } from "../../core/text.ts";
import { prepared } from "../../store/prepared.ts";
import { addBlock, clearBlocks } from "../approvals/blocks.ts";
import { addToInbox, withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { type Message, notify } from "./message-log.ts";
import { setTopicStatus, type Topic, topicNamed, updateTopic } from "./topics.ts";

const subjectOf = (topic: Topic) => `topic:${topic.key}`;

const countOnTopic = prepared((db, teamId: string, key: string) =>
  db.updateTable("topics").set({ exchanges: sql`exchanges + 1` }).where("team_id", "=", teamId).where("key", "=", key),
);

const setCount = prepared((db, id: string, exchanges: number) =>
  db.updateTable("teams").set({ exchanges }).where("id", "=", id),
);

export async function countExchange({ tx, team }: TeamContext, topic: string): Promise<void> {
  await countOnTopic(tx, team.id, nameKey(topic));
  await setCount(tx, team.id, ++team.exchanges);
}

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
    subject: subjectOf(topic),
    topic: topic.name,
    summary: `Team ${context.team.name}, topic ${quote(topic.name)} needs your decision: ${spent}.`,
    detail: { about: "topic", messageId: last.id, text: last.text },
  });
}

export async function tripBreaker(context: TeamContext, topic: string): Promise<void> {
  const reason = `${plural(context.team.breaker, "exchange")} passed with no progress on any topic.`;
  await notify(context, {
    kind: "escalation",
    topic,
    text: `The team is parked until the operator answers: ${reason}`,
  });
  await addBlock(context, { member: null, cause: "breaker", reason, topic });
}

export async function resetBreaker(context: TeamContext): Promise<void> {
  const { tx, team } = context;
  if (team.exchanges > 0) await setCount(tx, team.id, 0);
  team.exchanges = 0;
  await clearBlocks(context, ({ cause }) => cause === "breaker");
}

/** An operator's post, an agreed contract or a finished task: the counts start again, and what they stopped goes on. */
export async function recordProgress(context: TeamContext, name: string, { agreed = false } = {}): Promise<void> {
  const topic = await topicNamed(context, name);
  if (topic.exchanges > 0) await updateTopic(context, name).set({ exchanges: 0 }).execute();
  if (topic.status === "escalated") await withdrawApproval(context, subjectOf(topic));
  if (agreed || topic.status === "escalated") await setTopicStatus(context, topic, agreed ? "agreed" : "open");
  await resetBreaker(context);
}
