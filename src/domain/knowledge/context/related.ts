// With `context_related`, a turn is also given approved records that the standing rules leave out, if they match its work.

import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import { batches } from "../../../core/lists.ts";
import { boundaryTypes } from "../../../core/vocabulary.ts";
import { prepared } from "../../../store/prepared.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { type Decision, decisionById } from "../decisions/ledger.ts";
import type { Memory } from "../memory/memories.ts";
import type { MemoryNamespace } from "../recall/namespaces.ts";
import { hitOf, rank, UNRELATED_POSITION_GAP } from "../recall/relevance.ts";
import { readRanked } from "../recall/search.ts";
import { matching, termsOfQuery } from "../recall/term-index.ts";
import { termsOf } from "../recall/terms.ts";

/** Of each kind. The budget may allow fewer. */
const MOST_RELATED = 5;

/** These bound the work, whatever the size of the store. */
const READ = { decisions: 1000, characters: 4000, depth: 256 };

export type RelatedDecision = Pick<Decision, "id" | "revision" | "type" | "title" | "content">;

const lesserDecisions = prepared((db, teamId: string) =>
  db
    .selectFrom("decisions")
    .select(["id", "revision"])
    .where("team_id", "=", teamId)
    .where("status", "=", "active")
    .where("trust", "=", "approved")
    .where("type", "not in", boundaryTypes)
    .orderBy("id", "desc")
    .limit(READ.decisions),
);

/** Decisions are few, and have no index in the store. Each revision's terms are counted once, here. */
const counted = new LRUCache<string, { counts: Map<string, number>; length: number }>({ max: 5 * READ.decisions });

const keyOf = ({ id, revision }: Pick<Decision, "id" | "revision">) => `${id} ${revision}`;

async function countTerms({ tx }: TeamContext, ids: string[]): Promise<void> {
  const opening = sql<string>`substr(content, 1, ${sql.lit(READ.characters)})`.as("content");
  for (const some of batches(ids, 500)) {
    for (const row of await tx
      .selectFrom("decisions")
      .select(["id", "revision", "title", opening])
      .where("id", "in", some)
      .execute()) {
      const terms = termsOf(`${row.title}\n${row.content}`);
      const counts = new Map<string, number>();
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
      counted.set(keyOf(row), { counts, length: terms.length });
    }
  }
}

export async function relatedDecisions(context: TeamContext, query: string): Promise<RelatedDecision[]> {
  const all = (await lesserDecisions(context.tx, context.team.id)).reverse();
  await countTerms(
    context,
    all.filter((it) => !counted.has(keyOf(it))).map(({ id }) => id),
  );
  const texts = all.map((it) => counted.get(keyOf(it)));
  const postings = termsOfQuery(query).map((term) => {
    const hits = texts.flatMap((text, index) =>
      text?.counts.has(term) ? hitOf(index * UNRELATED_POSITION_GAP, text.counts.get(term) ?? 0, text.length) : [],
    );
    return { hits, frequency: hits.length };
  });
  const length = texts.reduce((sum, text) => sum + (text?.length ?? 0), 0);
  const best = rank(postings, { size: all.length, length }).slice(0, MOST_RELATED);
  const found = [];
  for (const position of best)
    found.push(await decisionById(context, all[position / UNRELATED_POSITION_GAP]?.id ?? ""));
  return found;
}

/** The index holds nothing that is held or archived, and the shared namespace nothing private. */
export async function relatedMemories(
  context: TeamContext,
  namespace: MemoryNamespace,
  query: string,
): Promise<Memory[]> {
  const approved = context.tx.selectFrom("memories").where("shelf", "=", namespace.id).where("trust", "=", "approved");
  return readRanked(approved, await matching(context, namespace, ["agent", "team"], query, READ.depth), MOST_RELATED);
}
