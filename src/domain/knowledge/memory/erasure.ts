import { sql } from "kysely";
import { inFrame } from "../../../core/frame.ts";
import type { Json } from "../../../store/columns.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { ApprovalDetail } from "../../../store/tables/approvals.ts";
import type { Database, Row } from "../../../store/tables.ts";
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

const ROWS_A_PAGE = 200;

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);

/** Replaces each text, however a frame or JSON spells it. The longest goes first, since one revision may hold another. */
function blotterFor(texts: string[]) {
  const spellings = texts
    .filter((text) => text.length >= SHORTEST_TRACED)
    .sort((a, b) => b.length - a.length)
    .flatMap((text) => [...new Set([inFrame(text).slice(1, -1), escaped(text), text])]);
  const inJson = spellings.map(escaped);
  const text = (whole: string) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, ERASED), whole);
  const json = (whole: Json<unknown>) =>
    inJson.some((spelling) => whole.includes(spelling))
      ? pack<unknown>(JSON.parse(whole, (_, value) => (typeof value === "string" ? text(value) : value)))
      : whole;
  return { text, json };
}

type Blotter = ReturnType<typeof blotterFor>;

async function blotJournals(tx: Database, blot: Blotter): Promise<void> {
  const steps = tx.selectFrom("steps").select(["id", "text", "input"]).orderBy("id").limit(ROWS_A_PAGE);
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page: Pick<Row<"steps">, "id" | "text" | "input">[] = await steps.where("id", ">", after).execute();
    for (const { id, text, input } of page) {
      const clean = { text: blot.text(text), input: input && blot.json(input) };
      if (clean.text !== text || clean.input !== input)
        await tx.updateTable("steps").set(clean).where("id", "=", id).execute();
    }
    after = page.at(-1)?.id;
  }
}

async function blotConversations(tx: Database, blot: Blotter): Promise<void> {
  const key = sql`(team_id, conversation, position)`;
  const keyOf = (entry: Row<"conversation_entries">) =>
    sql`(${entry.team_id}, ${entry.conversation}, ${entry.position})`;
  const entries = tx
    .selectFrom("conversation_entries")
    .selectAll()
    .orderBy("team_id")
    .orderBy("conversation")
    .orderBy("position");
  for (let rest: typeof entries | undefined = entries; rest; ) {
    const page: Row<"conversation_entries">[] = await rest.limit(ROWS_A_PAGE).execute();
    for (const entry of page) {
      const message = blot.json(entry.message);
      if (message !== entry.message)
        await tx.updateTable("conversation_entries").set({ message }).where(key, "=", keyOf(entry)).execute();
    }
    const last = page.at(-1);
    rest = last && entries.where(key, ">", keyOf(last));
  }
}

/** Removes a memory with its index entries, and returns the texts of all its revisions. */
export async function deleteMemory(context: TeamContext, memory: Memory): Promise<string[]> {
  const { tx } = context;
  const revisions = await tx.deleteFrom("revisions").where("record_id", "=", memory.id).returning("state").execute();
  await removeFromIndex(context, memory);
  await dropVector(context, memory.id);
  await tx.deleteFrom("memories").where("id", "=", memory.id).execute();
  return [...new Set([memory, ...revisions.map(({ state }) => unpack(state) as Memory)].map(({ content }) => content))];
}

/** Removes a memory, its revisions and its index entries, and the copies of its text in journals and conversations. */
export async function eraseMemory(context: TeamContext, memory: Memory): Promise<void> {
  const { tx, team } = context;
  const { id } = memory;
  const blot = blotterFor(await deleteMemory(context, memory));
  await sweepIndex(context, memory);
  await withdrawApproval(context, heldSubject(id));
  await tx
    .updateTable("approvals")
    .set({ detail: pack<ApprovalDetail>({ about: "record", kind: "memory", id, text: ERASED }) })
    .where("team_id", "=", team.id)
    .where("subject", "=", heldSubject(id))
    .execute();
  await blotJournals(tx, blot);
  await blotConversations(tx, blot);
  await retract(context, id, `Memory ${id} was erased. Do not rely on what it said, or repeat it.`);
  context.emit("memory.updated", { id, erased: true });
}
