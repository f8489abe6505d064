import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { systemClock } from "#built/core/clock.js";
import { readSettings } from "#built/core/settings.js";
import { invoke } from "#built/domain/invoke.js";
import { openStore } from "#built/store/store.js";

async function administer(server, statement) {
  const client = new pg.Client(server);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The built operations on a fresh store, with no HTTP in between. With `server`, in a new database on that PostgreSQL. */
export async function freshStore(server) {
  const home = mkdtempSync(join(tmpdir(), "troupe-bench-"));
  const database = `troupe_bench_${process.pid}`;
  if (server) await administer(server, `create database ${database}`);
  const url = server && Object.assign(new URL(server), { pathname: database }).href;
  const settings = readSettings({ TROUPE_HOME: home, TROUPE_DATABASE_URL: url });
  const store = await openStore({ ...settings, asHost: false, onError: console.error });
  const services = { store, settings, clock: systemClock };
  return {
    services,
    call: (name, input, actor = { role: "owner" }) => invoke(services, { actor }, name, input),
    async close() {
      await store.close();
      rmSync(home, { recursive: true });
      if (server) await administer(server, `drop database ${database}`);
    },
  };
}
