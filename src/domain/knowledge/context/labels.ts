import { sql } from "kysely";
import { groupBy } from "../../../core/lists.ts";
import { clip } from "../../../core/text.ts";
import type { OmissionReason, RecordKind } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";

const sources = {
  decision: { table: "decisions", column: "title" },
  proposal: { table: "proposals", column: "title" },
  memory: { table: "memories", column: "content" },
  session: { table: "work_sessions", column: "focus_area" },
} as const;

/** Adds a few words to each record of a receipt, so that a person can tell them apart. */
export async function withLabels<Item extends { kind: RecordKind; id: string; reason?: OmissionReason }>(
  { tx }: TeamContext,
  records: Item[],
): Promise<(Item & { label: string })[]> {
  const labels = new Map<string, string>();
  for (const [kind, some] of groupBy(
    records.filter(({ reason }) => reason !== "held"),
    (record) => record.kind,
  )) {
    const { table, column } = sources[kind];
    const rows = await tx
      .selectFrom(table)
      .select(["id", sql<string>`substr(${sql.ref(column)}, 1, 400)`.as("text")])
      .where(
        "id",
        "in",
        some.map(({ id }) => id),
      )
      .execute();
    for (const { id, text } of rows) labels.set(id, clip(text, 160));
  }
  return records.map((record) => ({
    ...record,
    label: labels.get(record.id) ?? `A ${record.kind} that cannot be shown`,
  }));
}
