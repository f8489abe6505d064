import { tmpdir } from "node:os";
import { readSettings } from "../../src/core/settings.ts";
import { openStore } from "../../src/store/store.ts";
import { binaries, query, startPostgres } from "./postgres.js";

/** Starts one PostgreSQL for the run. Each test makes a database of its own in it. */
export default async function setup(project) {
  if (!binaries) {
    project.provide("postgres", "missing");
    project.provide("pgvector", "missing");
    return undefined;
  }
  const { url, remove } = await startPostgres();
  const { rowCount } = await query(`${url}/postgres`, "select from pg_available_extensions where name = 'vector'");
  // Copying a migrated database is quicker than migrating each.
  await query(`${url}/postgres`, "create database migrated");
  const settings = readSettings({ TROUPE_HOME: tmpdir(), TROUPE_DATABASE_URL: `${url}/migrated` });
  await (await openStore({ ...settings, asHost: false, onError: console.error })).close();
  project.provide("postgres", url);
  project.provide("pgvector", rowCount ? "installed" : "missing");
  return remove;
}
