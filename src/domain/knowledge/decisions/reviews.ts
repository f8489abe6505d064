import { COORDINATOR, SCRIBE } from "../../../core/actor.ts";
import { listOf, quote } from "../../../core/text.ts";
import { coordinatorMayReview, entryTypes } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { wake } from "../../messaging/breaker.ts";
import { pendingEntries } from "./entries.ts";

/** The most that one turn is asked to go through. The rest follows at the next rest. */
const AT_ONCE = { topics: 5, proposals: 20 };

export async function noteFinished({ tx, team }: TeamContext, topic: string): Promise<void> {
  if (!team.auto_review) return;
  await tx
    .insertInto("finished_topics")
    .values({ team_id: team.id, topic })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function briefScribe(context: TeamContext): Promise<boolean> {
  const { tx, team } = context;
  const finished = await tx
    .selectFrom("finished_topics")
    .select("topic")
    .where("team_id", "=", team.id)
    .orderBy("topic")
    .limit(AT_ONCE.topics)
    .execute();
  for (const { topic } of finished) {
    await tx.deleteFrom("finished_topics").where("team_id", "=", team.id).where("topic", "=", topic).execute();
    const text = `The topic ${quote(topic)} is finished. Read it, and propose what is worth keeping with decision_inbox_submit.`;
    await wake(context, SCRIBE, "member", { topic, text });
  }
  return finished.length > 0;
}

async function briefCoordinator(context: TeamContext): Promise<void> {
  const types = entryTypes.filter((type) => coordinatorMayReview(context.team.reviewer, type));
  if (types.length === 0) return;
  const fresh = pendingEntries(context)
    .select("id")
    .where("offered", "=", 0)
    .where("type", "in", types)
    .where("agent", "!=", COORDINATOR);
  // An imported inbox may be years deep, and the owner did not ask to pay for its review.
  const ids = (await fresh.where("provenance", "!=", "legacy").orderBy("id").limit(AT_ONCE.proposals).execute()).map(
    ({ id }) => id,
  );
  if (ids.length === 0) return;
  await context.tx.updateTable("proposals").set({ offered: 1 }).where("id", "in", ids).execute();
  const text = `New in the decision inbox: ${listOf(ids)}. Read them with decision_inbox_list, then merge or reject each.`;
  await wake(context, COORDINATOR, "member", { text });
}

/** For a team at rest. The Scribe goes first, so that the Coordinator reviews its proposals with the others. */
export async function handOutReviews(context: TeamContext, canWork: (name: string) => boolean): Promise<void> {
  if (!context.team.auto_review) return;
  if (canWork(SCRIBE) && (await briefScribe(context))) return;
  if (canWork(COORDINATOR)) await briefCoordinator(context);
}
