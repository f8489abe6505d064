import { type Migration, Migrator, sql } from "kysely";
import { Refusal } from "../core/errors.ts";
import type { Engine } from "./engine.ts";
import { host } from "./migrations/001-host.ts";
import { starterProfiles } from "./migrations/002-starter-profiles.ts";
import { codingAgents } from "./migrations/003-coding-agents.ts";
import { knowledge } from "./migrations/004-knowledge.ts";
import { casting } from "./migrations/005-casting.ts";
import { tasks } from "./migrations/006-tasks.ts";
import { web } from "./migrations/007-web.ts";
import { reach } from "./migrations/008-reach.ts";
import type { Database } from "./tables.ts";

const statements = (list: string[]): Migration => ({
  async up(db) {
    for (const statement of list) await sql.raw(statement).execute(db);
  },
});

/** Append only: a released migration never changes. */
const migrationsFor = (engine: Engine["name"]): Record<string, Migration> => ({
  "001-host": statements(host),
  "002-starter-profiles": statements(starterProfiles),
  "003-coding-agents": statements(codingAgents),
  "004-knowledge": statements(knowledge(engine)),
  "005-casting": statements(casting),
  "006-tasks": statements(tasks),
  "007-web": statements(web),
  "008-reach": statements(reach),
});

async function appliedMigrations(db: Database): Promise<string[]> {
  const tables = await db.introspection.getTables({ withInternalKyselyTables: true });
  if (!tables.some((table) => table.name === "kysely_migration")) return [];
  const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  return rows.map((row) => row.name);
}

export async function migrate(db: Database, engine: Engine["name"]): Promise<void> {
  const migrations = migrationsFor(engine);
  const applied = await appliedMigrations(db);
  const unknown = applied.find((name) => !(name in migrations));
  if (unknown) {
    throw new Refusal(
      "conflict",
      `This database was written by a newer version of Troupe (it has migration ${unknown}). Upgrade Troupe. Nothing was changed.`,
    );
  }
  if (applied.length === Object.keys(migrations).length) return;
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => migrations } }).migrateToLatest();
  if (error) throw error;
}
