import { copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { withStore } from "../support/direct.ts";
import { folder, freshEnvironment, test } from "../support/places.ts";

test("once a SQLite store is closed, its one file holds everything, and its log takes no room", async () => {
  const [home, copy] = [folder(), folder()];
  await withStore({ TROUPE_HOME: home }, (call) => call("team_create", { name: "shop" }));
  expect(statSync(join(home, "troupe.sqlite3-wal"), { throwIfNoEntry: false })?.size ?? 0).toBe(0);
  copyFileSync(join(home, "troupe.sqlite3"), join(copy, "troupe.sqlite3"));
  expect((await withStore({ TROUPE_HOME: copy }, (call) => call("team_list", {}))).items).toMatchObject([
    { name: "shop" },
  ]);
});

test("reading a table for a backup outlasts garbage collection", async () => {
  const program = `
    const { connect } = await import("#built/store/store.js");
    const { db, engine, close } = await connect({ home: process.argv[1] }, false);
    let rows = 0;
    for await (const _ of engine.rowsOf(db, "profiles")) rows += await new Promise((done) => setImmediate(() => done(gc() ?? 1)));
    await close();
    console.log(rows > 3);`;
  const env = { ...(await freshEnvironment()), TROUPE_DATABASE_URL: undefined };
  await withStore(env, async () => {});
  const { stdout } = await execa(process.execPath, [
    "--expose-gc",
    "--input-type=module",
    "-e",
    program,
    env.TROUPE_HOME,
  ]);
  expect(stdout).toBe("true");
});
