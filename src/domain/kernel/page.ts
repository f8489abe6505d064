import type { SelectQueryBuilder, SqlBool, StringReference } from "kysely";
import { sql } from "kysely";
import { z } from "zod";
import { Refusal } from "../../core/errors.ts";

export const pageInput = {
  cursor: z.string().max(200).optional(),
  limit: z.number().int().min(1).max(500).default(50),
};

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

export interface PageRequest {
  cursor?: string;
  limit: number;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

/** Reads the rows that follow the cursor in the order of one unique column, which the query must select. */
export async function readPage<DB, From extends keyof DB, Item>(
  query: SelectQueryBuilder<DB, From, Item>,
  column: StringReference<DB, From> & string,
  { cursor, limit }: { cursor?: string | number; limit: number },
  direction: "asc" | "desc" = "asc",
): Promise<Page<Item>> {
  const beyond = sql<SqlBool>`${sql.ref(column)} ${sql.raw(direction === "asc" ? ">" : "<")} ${cursor}`;
  const rows = await (cursor ? query.where(beyond) : query)
    .orderBy(column, direction)
    .limit(limit + 1)
    .execute();
  const items = rows.slice(0, limit) as Item[];
  const last = items.at(-1) as Record<string, unknown> | undefined;
  return { items, nextCursor: rows.length > limit ? String(last?.[column.replace(/^\w+\./, "")]) : null };
}

export const mapPage = <From, To>(page: Page<From>, view: (item: From) => To): Page<To> => ({
  items: page.items.map((item) => view(item)),
  nextCursor: page.nextCursor,
});

export const onePage = <Item>(items: Item[]): Page<Item> => ({ items, nextCursor: null });

export function numericCursor(cursor: string | undefined): number | undefined {
  if (!cursor) return undefined;
  if (!/^\d{1,15}$/.test(cursor)) throw new Refusal("invalid", "cursor: must be the nextCursor of an earlier page.");
  return Number(cursor);
}
