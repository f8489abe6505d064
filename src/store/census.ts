// Most of what a turn must look for, a team does not have: no block, no open ask, no schedule. One statement finds out which.

import { type SelectQueryBuilder, sql } from "kysely";
import { prepared, type Value } from "./prepared.ts";
import { tablesIn } from "./read-cache.ts";
import type { Database, Tables } from "./tables.ts";
import { Transaction } from "./transaction.ts";

type Rows<Row> = (db: Database, teamId: string) => SelectQueryBuilder<Tables, never, Row>;

const probes: { rows: Rows<unknown>; tables?: string[] }[] = [];
let census: ((db: Database, teamId: string) => Promise<Record<string, unknown>[]>) | undefined;

const keyOf = (probe: number, teamId: string) => `census ${probe} ${teamId}`;

/** Spares a read of a team's rows if its transaction has taken a census, and that found none of `rows`. */
export function unlessNone<Values extends Value[], Row>(
  rows: Rows<unknown>,
  read: (db: Database, teamId: string, ...values: Values) => Promise<Row[]>,
): typeof read {
  const probe = probes.push({ rows }) - 1;
  census = undefined;
  return async (db, teamId, ...values) => {
    const found = await Transaction.of(db)?.reads.get(keyOf(probe, teamId));
    return found?.length === 0 ? [] : read(db, teamId, ...values);
  };
}

/** A prepared read of a team's rows, of which there are often none. */
export const oftenEmpty = <Row>(rows: Rows<Row>) => unlessNone(rows, prepared(rows));

/** Finds, in one go, which of those reads have anything to give. */
export async function takeCensus(tx: Database, teamId: string): Promise<void> {
  census ??= prepared((db, id: string) =>
    db.selectNoFrom(probes.map(({ rows }, probe) => sql`exists ${rows(db, id)}`.as(`p${probe}`))),
  );
  const answer = census(tx, teamId);
  for (const [index, probe] of probes.entries()) {
    probe.tables ??= tablesIn(probe.rows(tx, teamId).compile().sql);
    const found = answer.then(([row]) => (row?.[`p${index}`] ? [row] : [])).catch(() => ["unknown"]);
    Transaction.of(tx)?.reads.set(keyOf(index, teamId), probe.tables, found);
  }
  await answer;
}
