import pg from "pg";
import { codeOf, messageOf, StoreFailure } from "../../core/errors.ts";
import { watchForSilence } from "./watchdog.ts";

// Counts and times stay far below 2^53, so they are read as numbers, as on SQLite.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

/** A connection that breaks is dropped, and the query that needed it is told. There is nothing else to do about it. */
const ignore = () => {};

/** Settings of the server's, in milliseconds. A pooler refuses them among the startup parameters, so they are set afterwards. */
type Timeouts = { idle_in_transaction_session_timeout: number; lock_timeout?: number };

export type ConnectionConfig = Omit<pg.PoolConfig, keyof Timeouts> & { timeouts: Timeouts };

export function poolOf({ timeouts, ...config }: ConnectionConfig): pg.Pool {
  async function onConnect(connected: pg.ClientBase): Promise<void> {
    const client = (connected as pg.Client).on("error", ignore);
    await watchForSilence(client, config);
    await client.query(
      Object.entries(timeouts)
        .map(([name, time]) => `set ${name} = ${time};`)
        .join(""),
    );
  }
  // graphile-worker prints a warning about a pool that has no listener for "connect".
  return new pg.Pool({ ...config, types, onConnect }).on("error", ignore).on("connect", ignore);
}

const UNTRUSTED =
  "Its certificate must be trusted and name its host. Add sslrootcert=FILE to TROUPE_DATABASE_URL, or use sslmode=no-verify to encrypt without checking.";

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
  if (/CERT|_SIGNATURE|ISSUER/.test(codeOf(error) ?? "")) advice = UNTRUSTED;
  advice ??= troubles.find(([codes]) => codes.test(state))?.[1];
  if (!advice) return error;
  return new StoreFailure(`PostgreSQL is unavailable: ${messageOf(error) || codeOf(error)}. ${advice}`).because(error);
}

export const unavailable = (error: unknown) => Promise.reject(explained(error));
