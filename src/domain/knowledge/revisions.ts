import { pack, unpack } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Page, PageRequest } from "../kernel/page.ts";
import { numericCursor, onePage, readPage } from "../kernel/page.ts";

export const keepRevision = ({ tx }: TeamContext, record: { id: string; revision: number }) =>
  tx
    .insertInto("revisions")
    .values({ record_id: record.id, revision: record.revision, state: pack<unknown>(record) })
    .execute();

/** A record's revisions, oldest first and ending with the record as it is now. */
export async function revisionsOf<Kept extends { id: string }>(
  { tx }: TeamContext,
  record: Kept,
  { cursor, limit }: PageRequest,
): Promise<Page<Kept>> {
  const query = tx.selectFrom("revisions").select(["revision", "state"]).where("record_id", "=", record.id);
  const page = await readPage(query, "revision", { cursor: numericCursor(cursor), limit });
  const items = page.items.map(({ state }) => unpack(state) as Kept);
  if (items.length < limit) return onePage([...items, record]);
  return { items, nextCursor: String(page.items.at(-1)?.revision) };
}

/** The record with the fields that `change` gives, or undefined if that is no change. */
export function changed<Kept extends object>(record: Kept, change: Partial<Kept>): Kept | undefined {
  const news = Object.entries(change).filter(
    ([key, value]) => value !== undefined && value !== record[key as keyof Kept],
  );
  return news.length > 0 ? { ...record, ...Object.fromEntries(news) } : undefined;
}
