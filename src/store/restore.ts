import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { sql } from "kysely";
import split from "split2";
import { codeOf, messageOf, Refusal } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { type BackupLine, VECTORS } from "./backup.ts";
import type { Engine } from "./engine.ts";
import { lastEventId } from "./events.ts";
import { checkVersion, migrate, tablesAt, versionOf } from "./migrate.ts";
import type { Database } from "./tables.ts";

const BATCH = 100;

async function* linesOf(file: string): AsyncGenerator<BackupLine> {
  // Node's readline also ends a line at U+2028, which JSON leaves as it is.
  for await (const line of pipeline(createReadStream(file), createGunzip(), split(), () => {})) yield JSON.parse(line);
}

/** Drops the tables of a store that has been opened and never used. Every change that a user makes logs an event. */
async function clear(tx: Database, engine: Engine): Promise<void> {
  const version = await versionOf(tx, engine);
  if (version === 0) return;
  if ((await lastEventId(tx)) > 0) {
    throw new Refusal(
      "conflict",
      `${engine.location} is not empty. Set TROUPE_HOME or TROUPE_DATABASE_URL to a new store, and restore into that.`,
    );
  }
  if ((await engine.hasTable(tx, "hosts")) && (await tx.selectFrom("hosts").select("id").execute()).length > 0)
    throw new Refusal("conflict", `A host is serving ${engine.location}. Stop it first.`);
  for (const table of tablesAt(engine, version).reverse()) await sql`drop table ${sql.table(table)}`.execute(tx);
}

async function load(tx: Database, engine: Engine, file: string): Promise<number> {
  const lines = linesOf(file);
  const { troupeBackup } = Object((await lines.next()).value);
  if (!Number.isInteger(troupeBackup) || troupeBackup < 1) throw new Error("it has no heading");
  const version = checkVersion(engine, troupeBackup, "This backup");

  await migrate(tx, engine, 0, version);
  const tables = tablesAt(engine, version);
  for (const table of tables) await sql`delete from ${sql.table(table)}`.execute(tx);

  const untyped = tx.withTables<Record<string, Record<string, unknown>>>();
  const batch: Record<string, unknown>[] = [];
  let [table, count] = ["", 0];
  let expected: number | undefined;
  for await (const line of lines) {
    const isNextTable = !("table" in line) || line.table !== table;
    if (batch.length >= (isNextTable ? 1 : BATCH)) await untyped.insertInto(table).values(batch.splice(0)).execute();
    if (!("table" in line)) {
      expected = "rows" in line ? line.rows : undefined;
      continue;
    }
    table = line.table;
    if (!tables.includes(table)) throw new Error("it names an unknown table");
    if (table === VECTORS) line.row.vector = engine.vectors.encode(line.row.vector as number[]);
    batch.push(line.row);
    count++;
  }
  if (expected !== count) throw new Error("rows are missing");

  await migrate(tx, engine, version);
  if (engine.name === "postgres") await sql`select setval('shelves_id_seq', max(id)) from shelves`.execute(tx);
  return count;
}

/** Loads a backup of this or any earlier format into an empty store, whole or not at all. Returns the number of rows. */
export function restoreBackup(db: Database, engine: Engine, file: string): Promise<number> {
  return db.transaction().execute(async (tx) => {
    await engine.lockSchema(tx);
    await clear(tx, engine);
    return load(tx, engine, file).catch((error) => {
      if (error instanceof Refusal) throw error;
      const problem = /^E[A-Z]+$/.test(codeOf(error) ?? "")
        ? `cannot be read (${codeOf(error)})`
        : `is not a whole backup, as troupe backup writes it: ${clip(messageOf(error), 200)}`;
      throw new Refusal("invalid", `${file} ${problem}. Nothing was restored.`).because(error);
    });
  });
}
