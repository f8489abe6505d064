import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect } from "vitest";
import { readSettings } from "../../src/core/settings.ts";
import { takeBackup } from "../../src/store/backup.ts";
import { latestVersion, migrate } from "../../src/store/migrate.ts";
import { sqliteEngine } from "../../src/store/sqlite/engine.ts";
import { connect } from "../../src/store/store.ts";
import { TEAM } from "../support/api.ts";
import { cli } from "../support/built.ts";
import { busyTeam } from "../support/busy-team.ts";
import { readEverything, withStore } from "../support/direct.ts";
import { freshEnvironment, test } from "../support/places.ts";

// Each folder holds a populated store of one format: the SQLite file, its backup, and what was read from it at the time.
// A released one is never changed or removed. KEEP_FORMAT=1 makes the folder of the current format.
const KEPT = "test/formats";
const current = join(KEPT, String(latestVersion(sqliteEngine(KEPT))));

/** The engines add fractions in different orders. */
const nearly = (_, value) => (typeof value === "number" && !Number.isInteger(value) ? expect.closeTo(value, 9) : value);

async function keepCurrentFormat() {
  const { env, stop, call } = await busyTeam();
  await call("team_remember", { text: "Orders are numbered from 1,000. Ünïcödé 🎭 is kept as it is." });
  await stop();
  mkdirSync(current, { recursive: true });
  writeFileSync(join(current, "reads.json.gz"), gzipSync(JSON.stringify(await readEverything(env))));
  const { db, engine, close } = await connect(readSettings(env), false);
  await takeBackup(db, engine, join(current, "backup.troupe.gz")).finally(close);
  writeFileSync(join(current, "troupe.sqlite3.gz"), gzipSync(readFileSync(engine.location)));
}

test("a store of the current format is kept for later versions to open", async () => {
  if (process.env.KEEP_FORMAT) await keepCurrentFormat();
  expect(existsSync(current)).toBe(true);
});

test.each(readdirSync(KEPT))("a store of format %s opens whole, and takes new work", async (format) => {
  const unzipped = (name) => gunzipSync(readFileSync(join(KEPT, format, name)));
  const [restored, asItWas] = [
    await freshEnvironment(),
    { ...(await freshEnvironment()), TROUPE_DATABASE_URL: undefined },
  ];
  await cli(restored, ".")("restore", join(KEPT, format, "backup.troupe.gz"));
  writeFileSync(join(asItWas.TROUPE_HOME, "troupe.sqlite3"), unzipped("troupe.sqlite3.gz"));

  for (const env of [restored, asItWas]) {
    expect(await readEverything({ ...env, TROUPE_MODEL: "compatible/scripted" })).toMatchObject(
      JSON.parse(unzipped("reads.json.gz"), nearly),
    );
    await withStore(env, async (call) => {
      await call("team_post", { project_id: TEAM, text: "Hello again" });
      await call("team_create", { name: "new" });
      await call("team_remember", { project_id: "new", text: "A new shelf" });
    });
  }
});

test("before a migration, a backup is taken that can itself be restored", async () => {
  const env = await freshEnvironment({ migrated: false });
  const { db, engine, close } = await connect(readSettings(env), false);
  await db.transaction().execute(async (tx) => {
    await migrate(tx, engine, 0, 2);
    await tx.insertInto("profiles").values({ key: "old", name: "Old", persona: "From format 2" }).execute();
  });
  await close();
  const persona = (where) =>
    cli(where)
      .json("profile", "show", "Old")
      .then((profile) => profile.persona);

  expect(await Promise.all([persona(env), persona(env)])).toEqual(["From format 2", "From format 2"]);

  const backups = readdirSync(join(env.TROUPE_HOME, "backups"));
  expect(backups).toEqual([expect.stringMatching(/^format-2-.*\.troupe\.gz$/)]);
  const other = await freshEnvironment({ migrated: false });
  await cli(other)("restore", join(env.TROUPE_HOME, "backups", backups[0]));
  expect(await persona(other)).toBe("From format 2");
});
