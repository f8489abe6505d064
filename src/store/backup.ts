import { createWriteStream } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { codeOf, Refusal } from "../core/errors.ts";
import type { Engine } from "./engine.ts";
import { tablesAt, versionOf } from "./migrate.ts";
import type { Database } from "./tables.ts";

/** A backup is these lines of JSON, gzipped: a heading, a line for each row, and a count. It reads alike on both engines. */
export type BackupLine = { troupeBackup: number } | { table: string; row: Record<string, unknown> } | { rows: number };

export const VECTORS = "memory_vectors";

const CHUNK_CHARACTERS = 64_000;

/** Writes all that the transaction sees, and returns the number of rows. The file appears only once it is whole. */
export async function writeBackup(tx: Database, engine: Engine, file: string): Promise<number> {
  const version = await versionOf(tx, engine);
  const spell = (line: BackupLine) => `${JSON.stringify(line)}\n`;
  let rows = 0;

  async function* chunks() {
    let chunk = spell({ troupeBackup: version });
    // No host is up on a restored store.
    for (const table of tablesAt(engine, version).filter((name) => name !== "hosts")) {
      for await (const row of engine.rowsOf(tx, table)) {
        if (table === VECTORS) row.vector = engine.vectors.decode(row.vector);
        chunk += spell({ table, row });
        rows++;
        if (chunk.length < CHUNK_CHARACTERS) continue;
        yield chunk;
        chunk = "";
      }
    }
    yield chunk + spell({ rows });
  }

  const partial = `${file}.${process.pid}.partial`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await pipeline(chunks, createGzip(), createWriteStream(partial, { mode: 0o600, flags: "wx" }));
    const written = await open(partial, "r+");
    await written.sync().finally(() => written.close());
    await rename(partial, file);
    return rows;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    if (error instanceof Refusal || !codeOf(error)?.startsWith("E")) throw error;
    const cause = codeOf(error) === "ENOSPC" ? "the disk is full" : codeOf(error);
    throw new Refusal("invalid", `Cannot write the backup ${file}: ${cause}.`).because(error);
  }
}

/** A snapshot, which holds up no writer. */
export const takeBackup = (db: Database, engine: Engine, file: string) =>
  db
    .transaction()
    .setIsolationLevel("repeatable read")
    .setAccessMode("read only")
    .execute((tx) => writeBackup(tx, engine, file));
