import { nameKey } from "../../core/text.ts";
import type { TopicStatus } from "../../core/vocabulary.ts";
import { prepared } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import type { Scope } from "../kernel/context.ts";

export type Topic = Row<"topics">;

const topicByKey = prepared((db, teamId: string, key: string) =>
  db.selectFrom("topics").selectAll().where("team_id", "=", teamId).where("key", "=", key),
);

/** A topic exists once something is posted to it, and keeps the spelling that it was first given. */
export async function topicNamed({ tx, team }: Scope, name: string): Promise<Topic> {
  const key = nameKey(name);
  return (
    (await topicByKey(tx, team.id, key))[0] ?? {
      team_id: team.id,
      key,
      name,
      status: "open",
      exchanges: 0,
      last_seq: 0,
    }
  );
}

export const updateTopic = ({ tx, team }: Scope, name: string) =>
  tx.updateTable("topics").where("team_id", "=", team.id).where("key", "=", nameKey(name));

export async function setTopicStatus(scope: Scope, topic: Topic, status: TopicStatus): Promise<void> {
  if (topic.status === status) return;
  await updateTopic(scope, topic.name).set({ status }).execute();
  scope.announce("topic.updated", { topic: topic.name, status });
}
