import { sql } from "kysely";
import { inFrame } from "../../../core/frame.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { ApprovalDetail } from "../../../store/tables/approvals.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { retract } from "../context/retractions.ts";
import { heldSubject } from "../held-records.ts";
import { removeFromIndex, sweepIndex } from "../recall/term-index.ts";
import { dropVector } from "../recall/vectors.ts";
import type { Memory } from "./memories.ts";

const ERASED = "[erased]";

/** Anything shorter turns up in a journal by chance. */
const SHORTEST_TRACED = 12;

/** Places where a turn keeps a copy of what it wrote or was told. */
const copies = [
  { table: "steps", column: "text", isJson: false },
  { table: "steps", column: "input", isJson: true },
  { table: "conversation_entries", column: "message", isJson: true },
] as const;

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);

async function blotOut({ tx }: TeamContext, text: string): Promise<void> {
  const spellings = [...new Set([inFrame(text).slice(1, -1), escaped(text), text])];
  const blot = (whole: string) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, ERASED), whole);
  for (const { table, column, isJson } of copies) {
    const [into, field] = [sql.table(table), sql.ref(column)];
    const holds = spellings.map(
      (spelling) => sql`replace(${field}, ${isJson ? escaped(spelling) : spelling}, '') <> ${field}`,
    );
    const { rows } = await sql<{
      copy: string;
    }>`select distinct ${field} as copy from ${into} where ${sql.join(holds, sql` or `)}`.execute(tx);
    for (const { copy } of rows) {
      const clean = isJson
        ? JSON.stringify(JSON.parse(copy, (_, value) => (typeof value === "string" ? blot(value) : value)))
        : blot(copy);
      await sql`update ${into} set ${field} = ${clean} where ${field} = ${copy}`.execute(tx);
    }
  }
}

/** Removes a memory, its revisions and its index entries, and the copies of its text in journals and conversations. */
export async function eraseMemory(context: TeamContext, memory: Memory): Promise<void> {
  const { tx, team } = context;
  const { id } = memory;
  const revisions = await tx.deleteFrom("revisions").where("record_id", "=", id).returning("state").execute();
  await removeFromIndex(context, memory);
  await sweepIndex(context, memory);
  await dropVector(context, id);
  await tx.deleteFrom("memories").where("id", "=", id).execute();
  await withdrawApproval(context, heldSubject(id));
  await tx
    .updateTable("approvals")
    .set({ detail: pack<ApprovalDetail>({ about: "record", kind: "memory", id, text: ERASED }) })
    .where("team_id", "=", team.id)
    .where("subject", "=", heldSubject(id))
    .execute();
  const texts = new Set(
    [memory, ...revisions.map(({ state }) => unpack(state) as Memory)].map(({ content }) => content),
  );
  // The longest first, since one revision may hold another.
  for (const text of [...texts].sort((a, b) => b.length - a.length))
    if (text.length >= SHORTEST_TRACED) await blotOut(context, text);
  await retract(context, id, `Memory ${id} was erased. Do not rely on what it said, or repeat it.`);
  context.emit("memory.updated", { id, erased: true });
}
