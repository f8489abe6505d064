import { PostgresDialect, sql } from "kysely";
import pg from "pg";
import type { Engine } from "./engine.ts";

const HOST_LOCK = 0x74726f75;

export function postgresEngine(connectionString: string, onError: (error: Error) => void): Engine {
  // Counts and times stay far below 2^53, so they are read as numbers, as on SQLite.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const config = { connectionString, types, connectionTimeoutMillis: 10_000 };
  const pool = new pg.Pool(config).on("error", onError).on("connect", (client) => client.on("error", onError));
  const { host, port, database } = new pg.Client(config);
  return {
    name: "postgres",
    location: `PostgreSQL at ${host}:${port}/${database}`,
    dialect: new PostgresDialect({ pool }),
    vectors: {
      enable: async () => void (await pool.query("create extension if not exists vector")),
      // Kept as a plain array, so that the database opens on a server without pgvector.
      encode: (vector) => vector,
      distance: (to) => sql`cast(vector as vector) <=> cast(${JSON.stringify(to)} as vector)`,
    },
    shredding: ["vacuum full memories, revisions, memory_terms, memory_vectors", "vacuum"],
    async claim() {
      const client = new pg.Client(config).on("error", onError);
      await client.connect();
      const { rows } = await client.query<{ won: boolean }>("select pg_try_advisory_lock($1) as won", [HOST_LOCK]);
      if (rows[0]?.won) return () => client.end();
      await client.end();
      return undefined;
    },
  };
}
