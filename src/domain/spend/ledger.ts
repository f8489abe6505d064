import { sql } from "kysely";
import { iso } from "../../core/clock.ts";
import { newId } from "../../core/id.ts";
import type { Tokens } from "../../core/models/list-prices.ts";
import { insertRows, prepared } from "../../store/prepared.ts";
import type { Row, TurnRow } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

export interface Usage extends Tokens {
  model: string;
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

export async function recordUsage(context: TeamContext, turn: TurnRow, usage: Usage): Promise<void> {
  const { input, cacheRead, output, dollars } = usage;
  await charge(
    context,
    turn,
    { input_tokens: input, cached_tokens: cacheRead, output_tokens: output, dollars: dollars ?? 0 },
    dollars === null ? [usage] : [],
  );
}

/** Adds to a turn's bill. An amount is negative where it corrects an estimate. `unpriced` calls are kept until they have a price. */
export async function charge(
  context: TeamContext,
  turn: TurnRow,
  amounts: Partial<Amounts>,
  unpriced: Usage[] = [],
): Promise<void> {
  const { tx, team, now } = context;
  const unpriced_tokens = unpriced.reduce((sum, { input, output }) => sum + input + output, 0);
  await bill(context, turn, now, { ...nothing, ...amounts, unpriced_tokens });
  const calls = unpriced.map(({ model, input, output, cacheRead: cache_read, cacheWrite: cache_write }) => ({
    id: newId("use"),
    team_id: team.id,
    turn_id: turn.id,
    model,
    at: now,
    input,
    output,
    cache_read,
    cache_write,
  }));
  await insertRows(tx, "unpriced_usage", calls);
  context.emit("spend.updated", { turnId: turn.id, member: turn.member });
}

async function bill(context: TeamContext, turn: TurnRow, time: number, spent: Amounts): Promise<void> {
  await add(context, turn, time, spent);
  await addToTurn(context.tx, turn.id, spent.input_tokens, spent.output_tokens, spent.unpriced_tokens, spent.dollars);
}

/** Charges a call that had no price when it was made, to its own turn and day. */
export async function chargeLate(context: TeamContext, id: string, price: Price): Promise<void> {
  const { tx } = context;
  const call = await tx.deleteFrom("unpriced_usage").where("id", "=", id).returningAll().executeTakeFirst();
  if (!call) return;
  const turn = await tx.selectFrom("turns").selectAll().where("id", "=", call.turn_id).executeTakeFirstOrThrow();
  const { input, output, cache_read: cacheRead, cache_write: cacheWrite } = call;
  const dollars = costAt(price, { input, output, cacheRead, cacheWrite });
  await bill(context, turn, call.at, { ...nothing, unpriced_tokens: -(input + output), dollars });
}

export type Price = Row<"prices">;

export function costAt(price: Price, { input, output, cacheRead, cacheWrite }: Tokens): number {
  const fresh = Math.max(input - cacheRead - cacheWrite, 0);
  return (
    (fresh * price.input + cacheRead * price.cache_read + cacheWrite * price.cache_write + output * price.output) / 1e6
  );
}

/** The team's spending from a day on, summed. Narrow it or group it further. */
export const spendSince = ({ tx, team }: TeamContext, day: string) =>
  tx
    .selectFrom("spend")
    .select(columns.map((column) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`.as(column)))
    .where("team_id", "=", team.id)
    .where("day", ">=", day);
