import { join } from "node:path";
import { expect } from "vitest";
import { readSettings } from "../../src/core/settings.ts";
import { startHost } from "../../src/host.ts";
import { eventsAfter, lastEventId } from "../../src/store/events.ts";
import { insertRows } from "../../src/store/prepared.ts";
import { prune } from "../../src/store/retention.ts";
import { openStore } from "../../src/store/store.ts";
import { freshEnvironment, test } from "../support/places.ts";
import { query } from "../support/postgres.js";
import { execSqlite } from "../support/sqlite.ts";
import { startWorld } from "../support/world.ts";

const start = (env, port = 0) => startHost({ env, port, hostname: "127.0.0.1" });

const open = (env) => openStore({ ...readSettings(env), asHost: false, onError: console.error });
const announce = (store, type) => store.change(async (_, log) => log({ teamId: null, type, data: {}, at: 0 }));

test("a port in use is refused, and the store is left free", async () => {
  const world = await startWorld();
  const env = await freshEnvironment();
  const { port } = new URL(world.url);
  await expect(start(env, Number(port))).rejects.toThrow(`Port ${port} is already in use`);
  await (await start(env)).stop();
});

test("a database from a newer version is refused", async () => {
  const { env, stop } = await startWorld();
  await stop();
  const statement = "update format set version = 999";
  if (env.TROUPE_DATABASE_URL) await query(env.TROUPE_DATABASE_URL, statement);
  else execSqlite(join(env.TROUPE_HOME, "troupe.sqlite3"), statement);
  await expect(start(env)).rejects.toThrow("newer version of Troupe");
});

test("a change that fails leaves neither rows nor events, and another process's events arrive in order", async () => {
  const env = await freshEnvironment();
  const [mine, theirs] = [await open(env), await open(env)];
  const heard = [];
  const three = new Promise((resolve) =>
    mine.events.listen(({ id, type }) => heard.push([id, type]) === 3 && resolve()),
  );

  const failing = mine.change(async (tx, log) => {
    await tx.deleteFrom("profiles").execute();
    log({ teamId: null, type: "lost", data: {}, at: 0 });
    throw new Error("Halfway");
  });
  await expect(failing).rejects.toThrow("Halfway");
  await announce(theirs, "a");
  await announce(mine, "b");
  await announce(theirs, "c");
  await three;
  expect(heard).toEqual([
    [1, "a"],
    [2, "b"],
    [3, "c"],
  ]);
  expect(await mine.db.selectFrom("profiles").select("key").execute()).not.toEqual([]);
  await Promise.all([mine.close(), theirs.close()]);
});

test("a write that fails after its caller has gone on still fails the change, with its own cause", async () => {
  const store = await open(await freshEnvironment());
  const price = { model: "m", input: 1, output: 1, cache_read: 1, cache_write: 1 };
  for (const announces of [false, true]) {
    const change = store.change(async (tx, log) => {
      await lastEventId(tx);
      await insertRows(tx, "prices", [price]);
      await insertRows(tx, "prices", [price]);
      if (announces) log({ teamId: null, type: "lost", data: {}, at: 0 });
    });
    await expect(change).rejects.toThrow(/unique constraint/i);
  }
  expect(await store.db.selectFrom("prices").selectAll().execute()).toEqual([]);
  expect(await lastEventId(store.db)).toBe(0);
  await store.close();
});

test("events are numbered with no gap and no repeat, through races and after the log is pruned", async () => {
  const store = await open(await freshEnvironment());
  const heard = [];
  store.events.listen(({ id, type }) => heard.push({ id, type }));
  const types = Array.from({ length: 40 }, (_, index) => `"t,${index}\\`);
  await Promise.all(types.map((type) => announce(store, type)));

  const stored = (await eventsAfter(store.db, 0)).map(({ id, type }) => ({ id, type }));
  expect(stored.map(({ id }) => id)).toEqual(types.map((_, index) => index + 1));
  expect(stored.map(({ type }) => type).sort()).toEqual(types.toSorted());
  await expect.poll(() => heard).toEqual(stored);

  await prune(store.db, 1);
  await announce(store, "later");
  expect((await eventsAfter(store.db, 0)).map(({ id }) => id)).toEqual([40, 41]);
  await store.close();
});
