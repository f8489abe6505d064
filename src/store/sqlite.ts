import { closeSync, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { CompiledQuery, type DatabaseConnection, SqliteAdapter, SqliteDialect, SqliteDriver, sql } from "kysely";
import { codeOf } from "../core/errors.ts";
import type { Engine } from "./engine.ts";

const KEPT_STATEMENTS = 500;

/** Takes the write lock first, so that a transaction waits for another process instead of failing halfway. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection) {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }
}

/** SQLite can roll back DDL, though Kysely assumes not. With this, a crash cannot leave half a migration. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl() {
    return true;
  }
}

function open(file: string) {
  if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
  const database = new Sqlite(file);
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  database.pragma("foreign_keys = ON");

  const prepare = database.prepare.bind(database);
  const statements = new Map<string, Sqlite.Statement>();
  return Object.assign(database, {
    prepare(source: string) {
      if (statements.size > KEPT_STATEMENTS) statements.clear();
      const statement = statements.get(source) ?? prepare(source);
      statements.set(source, statement);
      return statement;
    },
  });
}

export function sqliteEngine(home: string): Engine {
  const location = join(home, "troupe.sqlite3");
  let opened: ReturnType<typeof open> | undefined;
  const database = () => {
    opened ??= open(location);
    return opened;
  };
  const config = { database: async () => database() };
  const encode = (vector: number[]) => Buffer.from(new Float32Array(vector).buffer);
  return {
    name: "sqlite",
    location,
    dialect: Object.assign(new SqliteDialect(config), {
      createDriver: () => new ImmediateDriver(config),
      createAdapter: () => new TransactionalAdapter(),
    }),
    vectors: {
      enable: async () => (await import("sqlite-vec")).load(database()),
      encode,
      distance: (to) => sql`vec_distance_cosine(vector, ${encode(to)})`,
    },
    shredding: ["vacuum", "pragma wal_checkpoint(truncate)"],
    async claim() {
      // SQLite's file lock is portable, and the system drops it when the process dies, however it dies.
      const lock = new Sqlite(join(home, "host.lock"), { timeout: 0 });
      try {
        lock.exec("begin exclusive");
        return async () => void lock.close();
      } catch (error) {
        lock.close();
        if (codeOf(error) === "SQLITE_BUSY") return undefined;
        throw error;
      }
    },
  };
}
