import { sql } from "kysely";
import { iso } from "../../core/clock.ts";
import type { Tokens } from "../../core/models/list-prices.ts";
import { prepared } from "../../store/prepared.ts";
import type { Row, TurnRow } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

export interface Usage extends Tokens {
  /** Null if the price is unknown. */
  dollars: number | null;
}

/** Days are UTC, so that every host and client agrees on them. */
export const dayOf = (time: number) => iso(time).slice(0, 10);

const nothing = { turns: 0, input_tokens: 0, cached_tokens: 0, output_tokens: 0, unpriced_tokens: 0, dollars: 0 };
const columns = Object.keys(nothing) as (keyof typeof nothing)[];
export type Amounts = Pick<Row<"spend">, keyof typeof nothing>;

const sums = Object.fromEntries(
  columns.map((column) => [column, sql`${sql.ref(`spend.${column}`)} + ${sql.ref(`excluded.${column}`)}`]),
);

const addToDay = prepared(
  (db, team_id: string, day: string, member: string, topic: string, ...amounts: number[]) =>
    db
      .insertInto("spend")
      .values({
        team_id,
        day,
        member,
        topic,
        ...nothing,
        ...Object.fromEntries(columns.map((column, at) => [column, amounts[at]])),
      })
      .onConflict((conflict) => conflict.columns(["team_id", "day", "member", "topic"]).doUpdateSet(sums)),
  4 + columns.length,
);

const addToTurn = prepared((db, id: string, input: number, output: number, unpriced: number, dollars: number) =>
  db
    .updateTable("turns")
    .set((eb) => ({
      input_tokens: eb("input_tokens", "+", input),
      output_tokens: eb("output_tokens", "+", output),
      unpriced_tokens: eb("unpriced_tokens", "+", unpriced),
      dollars: eb("dollars", "+", dollars),
    }))
    .where("id", "=", id),
);

const add = ({ tx, team }: TeamContext, turn: TurnRow, time: number, spent: Partial<Amounts>) =>
  addToDay(tx, team.id, dayOf(time), turn.member, turn.topic, ...columns.map((column) => spent[column] ?? 0));

/** A turn counts when it starts, so that turns that start together cannot overrun a budget. One that cost nothing is taken back. */
export const countTurn = (context: TeamContext, turn: TurnRow, turns: 1 | -1) =>
  add(context, turn, turn.started_at, { turns });

export const recordUsage = (context: TeamContext, turn: TurnRow, usage: Usage) =>
  charge(context, turn, {
    input_tokens: usage.input,
    cached_tokens: usage.cacheRead,
    output_tokens: usage.output,
    unpriced_tokens: usage.dollars === null ? usage.input + usage.output : 0,
    dollars: usage.dollars ?? 0,
  });

/** Adds to a turn's bill. An amount is negative where it corrects an estimate. */
export async function charge(context: TeamContext, turn: TurnRow, amounts: Partial<Amounts>): Promise<void> {
  const spent = { ...nothing, ...amounts };
  await add(context, turn, context.now, spent);
  await addToTurn(context.tx, turn.id, spent.input_tokens, spent.output_tokens, spent.unpriced_tokens, spent.dollars);
  context.emit("spend.updated", { turnId: turn.id, member: turn.member });
}

/** The team's spending from a day on, summed. Narrow it or group it further. */
export const spendSince = ({ tx, team }: TeamContext, day: string) =>
  tx
    .selectFrom("spend")
    .select(columns.map((column) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`.as(column)))
    .where("team_id", "=", team.id)
    .where("day", ">=", day);
