import pg from "pg";
import { codeOf, messageOf, StoreFailure } from "../../core/errors.ts";

// Counts and times stay far below 2^53, so they are read as numbers, as on SQLite.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

/** A connection that breaks is dropped, and the query that needed it is told. There is nothing else to do about it. */
const ignore = () => {};

export const poolOf = (config: pg.PoolConfig) =>
  new pg.Pool({ ...config, types }).on("error", ignore).on("connect", (client) => client.on("error", ignore));

const LOST = "The change may or may not have been stored. A post can be repeated safely with its idempotency_key.";

/** By SQLSTATE. An error that has none is the connection's. */
const troubles: [codes: RegExp, advice: string][] = [
  [/^53100$/, "Its disk is full. Free some space."],
  [/^XX00[12]$/, "The database is damaged. Load a backup with: troupe restore."],
  [/^(08|28|3D|53|57|58|25P03|25006|40P01|$)/, LOST],
];

/** Tells a database that is down, full or damaged from a fault of Troupe's. */
export function explained(error: unknown, advice?: string): unknown {
  const state = error instanceof pg.DatabaseError ? (error.code ?? "") : "";
  advice ??= troubles.find(([codes]) => codes.test(state))?.[1];
  if (!advice) return error;
  return new StoreFailure(`PostgreSQL is unavailable: ${messageOf(error) || codeOf(error)}. ${advice}`).because(error);
}

export const unavailable = (error: unknown) => Promise.reject(explained(error));
