import { join } from "node:path";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { type Dialect, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import { messageOf, Refusal } from "../../core/errors.ts";
import { sqliteFile } from "../../core/home.ts";
import type { Engine } from "../engine.ts";
import { Transaction } from "../transaction.ts";
import { LOCKED, SqliteDriver } from "./driver.ts";
import { groupCommit } from "./group-commit.ts";

const encode = (vector: number[]) => Buffer.from(new Float32Array(vector).buffer);

export function sqliteEngine(home: string): Engine {
  const location = sqliteFile(home);
  const driver = new SqliteDriver(location);
  let lock: DatabaseSyncInstance | undefined;

  const dialect: Dialect = {
    createDriver: () => driver,
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
  const newTransaction = () => new Transaction(dialect, (query) => driver.executeQuery(query));
  return {
    name: "sqlite",
    location,
    dialect,
    changes: (db, events, beforeCommit) => groupCommit(db, newTransaction, events, beforeCommit),
    vectors: {
      async enable() {
        const { load } = await import("sqlite-vec");
        driver.database.enableLoadExtension(true);
        load(driver.database);
        driver.database.enableLoadExtension(false);
      },
      encode,
      decode: (stored) => [...new Float32Array(new Uint8Array(stored as Uint8Array).buffer)],
      distance: (to) => sql`vec_distance_cosine(vector, ${encode(to)})`,
    },
    shred: () => driver.vacuum(),
    hasTable: async (db, table) =>
      (await sql`select 1 from sqlite_master where name = ${table}`.execute(db)).rows.length > 0,
    rowsOf: (tx, table) => tx.selectFrom(sql.table(table).as("t")).selectAll().stream(),
    // Every transaction that writes has the whole file to itself.
    async lockSchema() {},
    claim() {
      // SQLite's file lock is portable, and the system drops it when the process dies, however it dies.
      lock = new DatabaseSync(join(home, "host.lock"), { timeout: 0 });
      try {
        lock.exec("begin exclusive");
      } catch (error) {
        if (!LOCKED.test(messageOf(error))) throw error;
        throw new Refusal(
          "conflict",
          `Another host is already serving ${location}. Stop it first, or use another TROUPE_HOME. Several hosts need PostgreSQL (TROUPE_DATABASE_URL).`,
        ).because(error);
      }
    },
    close: async () => void lock?.close(),
  };
}
