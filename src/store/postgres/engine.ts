import { sql } from "kysely";
import pg from "pg";
import type { Engine } from "../engine.ts";
import { Cluster } from "./cluster.ts";
import { dialectOver } from "./pipeline.ts";
import type { ConnectionConfig } from "./pool.ts";
import { poolOf } from "./pool.ts";
import { concurrentTransactions } from "./transactions.ts";

const SCHEMA_LOCK = 0x74726f75;

/** For the few transactions that do slow work between their queries. */
const takeTime = sql`set local idle_in_transaction_session_timeout = 0`;

export function postgresEngine(connectionString: string, processId: string, lease: number): Engine {
  const config: ConnectionConfig = {
    connectionString,
    application_name: processId,
    connectionTimeoutMillis: lease,
    keepAlive: true,
    // A process that freezes inside a transaction must not keep its locks.
    timeouts: { idle_in_transaction_session_timeout: Math.ceil(lease / 2) },
  };
  const pool = poolOf({ ...config, pipeline: true });
  const dialect = dialectOver(pool);
  const cluster = new Cluster(config, processId);
  const { host, port, database } = new pg.Client(config);

  return {
    name: "postgres",
    location: `PostgreSQL at ${host}:${port}/${database}`,
    dialect,
    cluster,
    changes: (db, events, beforeCommit) => concurrentTransactions({ db, pool, dialect, cluster }, events, beforeCommit),
    vectors: {
      enable: async () =>
        void (await pool.query(`select pg_advisory_xact_lock(${SCHEMA_LOCK}); create extension if not exists vector`)),
      // Kept as a plain array, so that the database opens on a server without pgvector.
      encode: (vector) => vector,
      decode: (stored) => stored as number[],
      distance: (to) => sql`cast(vector as vector) <=> cast(${JSON.stringify(to)} as vector)`,
    },
    async shred(db) {
      await sql`vacuum full memories, revisions, memory_terms, memory_vectors`.execute(db);
      await sql`vacuum`.execute(db);
    },
    async hasTable(db, table) {
      const found = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = ${table}`;
      return (await found.execute(db)).rows.length > 0;
    },
    async *rowsOf(tx, table) {
      await takeTime.execute(tx);
      await sql`declare reading no scroll cursor for select * from ${sql.table(table)}`.execute(tx);
      const next = async () => (await sql<Record<string, unknown>>`fetch 100 from reading`.execute(tx)).rows;
      for (let rows = await next(); rows.length > 0; rows = await next()) yield* rows;
      await sql`close reading`.execute(tx);
    },
    async lockSchema(tx) {
      await takeTime.execute(tx);
      await sql`select pg_advisory_xact_lock(${SCHEMA_LOCK})`.execute(tx);
      await cluster.queue.install();
    },
    claim() {},
    close: () => cluster.close(),
  };
}
