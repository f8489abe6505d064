import { COORDINATOR, SCRIBE } from "../../../core/actor.ts";
import { frame } from "../../../core/frame.ts";
import { clip, listOf, plural, quote } from "../../../core/text.ts";
import { coordinatorMayReview, entryTypes } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { wake } from "../../messaging/breaker.ts";
import { pendingEntries } from "./entries.ts";
import { decisionsOf } from "./ledger.ts";

/** The most that one turn is asked to go through. The rest follows at the next rest. */
const AT_ONCE = { topics: 5, proposals: 20, titles: 20, quotedCharacters: 12_000 };

export async function noteFinished({ tx, team }: TeamContext, topic: string): Promise<void> {
  if (!team.auto_review) return;
  await tx
    .insertInto("finished_topics")
    .values({ team_id: team.id, topic })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** What there is to learn from a topic, if it is a finished graph's. */
type Digest = (topic: string) => Promise<string | undefined>;

/** So that a reviewer need not look up what is on record already. */
async function knownInWords(context: TeamContext, { withPending = true } = {}): Promise<string> {
  const decisions = decisionsOf(context).where("status", "=", "active").orderBy("id", "desc");
  const titles = [
    ...(await decisions.clearSelect().select("title").limit(AT_ONCE.titles).execute()),
    ...(withPending
      ? await pendingEntries(context).select("title").orderBy("id", "desc").limit(AT_ONCE.titles).execute()
      : []),
  ].map(({ title }) => quote(clip(title, 80)));
  const where = withPending ? "on record" : "in the ledger";
  return titles.length > 0 ? `The latest ${where}: ${listOf(titles)}.` : `Nothing is ${where} yet.`;
}

async function briefScribe(context: TeamContext, digestOf: Digest): Promise<boolean> {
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
    const digest = await digestOf(topic);
    const text = [
      digest
        ? `The graph ${quote(topic)} is finished. Propose what is worth keeping with decision_inbox_submit.`
        : `The topic ${quote(topic)} is finished. Read it with team_feed, and propose what is worth keeping with decision_inbox_submit.`,
      digest,
      await knownInWords(context),
    ]
      .filter(Boolean)
      .join("\n\n");
    await wake(context, SCRIBE, "member", { topic, text });
  }
  return finished.length > 0;
}

async function briefCoordinator(context: TeamContext): Promise<void> {
  const types = entryTypes.filter((type) => coordinatorMayReview(context.team.reviewer, type));
  if (types.length === 0) return;
  const fresh = pendingEntries(context)
    .select(["id", "revision", "agent", "type", "title", "content", "rationale"])
    .where("offered", "=", 0)
    .where("type", "in", types)
    .where("agent", "!=", COORDINATOR);
  // An imported inbox may be years deep, and the owner did not ask to pay for its review.
  const entries = await fresh.where("provenance", "!=", "legacy").orderBy("id").limit(AT_ONCE.proposals).execute();
  const ids = entries.map(({ id }) => id);
  if (ids.length === 0) return;
  await context.tx.updateTable("proposals").set({ offered: 1 }).where("id", "in", ids).execute();
  const quoted = frame("proposals", entries);
  const settle = "Settle each with decision_inbox_merge or decision_inbox_reject.";
  const text =
    quoted.length <= AT_ONCE.quotedCharacters
      ? `The decision inbox has ${plural(ids.length, "new proposal")}. ${settle}\n\n${quoted}\n\n${await knownInWords(context, { withPending: false })}`
      : `New in the decision inbox: ${listOf(ids)}. Read them with decision_inbox_list. ${settle}`;
  await wake(context, COORDINATOR, "member", { text });
}

/** For a team at rest. The Scribe goes first, so that the Coordinator reviews its proposals with the others. */
export async function handOutReviews(
  context: TeamContext,
  canWork: (name: string) => boolean,
  digestOf: Digest,
): Promise<void> {
  if (!context.team.auto_review) return;
  if (canWork(SCRIBE) && (await briefScribe(context, digestOf))) return;
  if (canWork(COORDINATOR)) await briefCoordinator(context);
}
