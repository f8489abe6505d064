import { sql } from "kysely";
import { batches } from "../../../core/lists.ts";
import { insertRows } from "../../../store/prepared.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { MemoryNamespace } from "./namespaces.ts";
import type { Postings } from "./relevance.ts";
import { hitOf, positionOf, rank } from "./relevance.ts";
import { termsOf } from "./terms.ts";

type Indexed = Row<"memories">;

const ROWS_A_STATEMENT = 500;

/** A query's later terms are ignored. */
const QUERY = { characters: 8000, terms: 64 };

export const termsOfQuery = (query: string) =>
  [...new Set(termsOf(query.slice(0, QUERY.characters)))].slice(0, QUERY.terms);

export const isSearchable = ({ hold, archived_at }: Pick<Indexed, "hold" | "archived_at">) =>
  hold === null && archived_at === null;

/** A memory is filed under its scope, for searches, and again under its lane, for the compiler. */
function entriesOf(memory: Indexed) {
  const { shelf, position, scope, lane } = memory;
  const terms = termsOf(`${memory.content} ${memory.kind ?? ""} ${memory.tags}`);
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  const rows = [...counts].flatMap(([term, count]) =>
    (lane ? [scope, lane] : [scope]).map((section) => ({
      shelf,
      term,
      section,
      hit: hitOf(position, count, terms.length),
    })),
  );
  return { rows, length: terms.length };
}

const resize = ({ tx }: TeamContext, namespace: number, size: number, length: number) =>
  tx
    .updateTable("shelves")
    .set((eb) => ({ size: eb("size", "+", size), length: eb("length", "+", length) }))
    .where("id", "=", namespace)
    .execute();

export async function addToIndex(context: TeamContext, memory: Indexed): Promise<void> {
  if (!isSearchable(memory)) return;
  const { rows, length } = entriesOf(memory);
  await insertRows(context.tx, "memory_terms", rows);
  await resize(context, memory.shelf, 1, length);
}

const hitsOf = ({ tx }: TeamContext, { shelf, position }: Indexed) =>
  tx
    .deleteFrom("memory_terms")
    .where("shelf", "=", shelf)
    .where("hit", ">=", hitOf(position, 0, 0))
    .where("hit", "<", hitOf(position + 1, 0, 0));

export async function removeFromIndex(context: TeamContext, memory: Indexed): Promise<void> {
  if (!isSearchable(memory)) return;
  const { rows, length } = entriesOf(memory);
  const sections = [memory.scope, memory.lane ?? memory.scope];
  for (const terms of batches(
    rows.map((row) => row.term),
    ROWS_A_STATEMENT,
  )) {
    await hitsOf(context, memory).where("term", "in", terms).where("section", "in", sections).execute();
  }
  await resize(context, memory.shelf, -1, -length);
}

/** Reads the whole namespace, so that it also finds terms that a runtime with other Unicode tables filed. */
export const sweepIndex = (context: TeamContext, memory: Indexed) => hitsOf(context, memory).execute();

/**
 * The positions of the memories in these sections that share a term with the query, best first. With `depth`, only the
 * newest so many are read for each term, so the cost does not grow with the namespace. A rare term still finds an old memory.
 */
export async function matching(
  { tx }: TeamContext,
  namespace: MemoryNamespace,
  sections: string[],
  query: string,
  depth = 1e9,
): Promise<number[]> {
  const terms = termsOfQuery(query);
  if (terms.length === 0) return [];
  const values = (items: string[]) => sql.join(items.map((item) => sql`(${item})`));
  const { rows } = await sql<{ term: string; hits: string | null }>`
    with terms (term) as (values ${values(terms)}), sections (section) as (values ${values(sections)})
    select term, (
      select string_agg(cast(hit as text), ',') from (
        select hit from memory_terms t
        where t.shelf = ${namespace.id} and t.term = terms.term and t.section = sections.section
        order by hit desc limit ${depth}
      ) as newest
    ) as hits
    from terms, sections`.execute(tx);
  const postings = new Map<string, Postings>();
  for (const row of rows) {
    const hits: number[] = JSON.parse(`[${row.hits ?? ""}]`);
    const span = namespace.last_position - positionOf(hits.at(-1) ?? 0) + 1;
    const frequency = hits.length < depth ? hits.length : (depth * namespace.last_position) / span;
    const earlier = postings.get(row.term) ?? { hits: [], frequency: 0 };
    postings.set(row.term, { hits: earlier.hits.concat(hits), frequency: earlier.frequency + frequency });
  }
  return rank([...postings.values()], namespace);
}
