import type { Actor } from "../../core/actor.ts";
import { nameKey } from "../../core/text.ts";
import type { TopicStatus } from "../../core/vocabulary.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { prepared } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

export type Topic = Row<"topics">;

const topicByKey = prepared((db, teamId: string, key: string) =>
  db.selectFrom("topics").selectAll().where("team_id", "=", teamId).where("key", "=", key),
);

/**
 * A topic exists once something is posted to it, and keeps the spelling that it was first given. Topics are shown after a #,
 * which is no part of a new one's name.
 */
export async function topicNamed(context: TeamContext, name: string): Promise<Topic> {
  const { tx, team } = context;
  const key = nameKey(name);
  const [stored] = await topicByKey(tx, team.id, key);
  if (stored) return stored;
  if (key.startsWith("#")) return topicNamed(context, name.trim().slice(1).trim() || DEFAULT_TOPIC);
  return { team_id: team.id, key, name, status: "open", exchanges: 0, last_seq: 0 };
}

export const escalatedTopics = ({ tx, team }: TeamContext) =>
  tx.selectFrom("topics").selectAll().where("team_id", "=", team.id).where("status", "=", "escalated");

export const updateTopic = ({ tx, team }: TeamContext, name: string) =>
  tx.updateTable("topics").where("team_id", "=", team.id).where("key", "=", nameKey(name));

export async function setTopicStatus(context: TeamContext, topic: Topic, status: TopicStatus): Promise<void> {
  if (topic.status === status) return;
  await updateTopic(context, topic.name).set({ status }).execute();
  context.emit("topic.updated", { topic: topic.name, status });
}

/** A message with no topic takes that of the mail that woke the turn. */
export async function topicFor(context: TeamContext, actor: Actor, given: string | undefined): Promise<string> {
  if (given) return (await topicNamed(context, given)).name;
  return (actor.role === "member" && actor.topic) || DEFAULT_TOPIC;
}
