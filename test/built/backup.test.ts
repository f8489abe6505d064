import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, inject } from "vitest";
import { cli } from "../support/built.ts";
import { withStore } from "../support/direct.ts";
import { folder, freshEnvironment, test } from "../support/places.ts";
import { scriptedEmbeddings } from "../support/scripted-embeddings.ts";
import { startWorld } from "../support/world.ts";

const linesOf = (file) => gunzipSync(readFileSync(file)).toString().trimEnd().split("\n");

test("a backup taken while a host is being written to is one moment of it", async () => {
  const world = await startWorld();
  await world.seat("ann");
  const file = join(folder(), "backup.gz");
  await world.post("First");
  let isDone = false;
  const backup = cli(world.env)("backup", file).finally(() => {
    isDone = true;
  });
  while (!isDone) await world.post("More");
  await backup;

  const env = await freshEnvironment();
  await cli(env)("restore", file);
  await withStore(env, async (_, { db }) => {
    const { last_seq } = await db.selectFrom("teams").select("last_seq").executeTakeFirstOrThrow();
    expect(await db.selectFrom("messages").select("seq").execute()).toHaveLength(last_seq);
    expect(await db.selectFrom("deliveries").select("seq").where("member", "=", "ann").execute()).toHaveLength(
      last_seq,
    );
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.skipIf(inject("pgvector") === "missing")(
  "a store moves to SQLite and back with every row, vectors too",
  async () => {
    const embeddings = await scriptedEmbeddings();
    const world = await startWorld({
      env: { ...embeddings.env, TROUPE_EMBEDDING_MODEL: "ollama/scripted" },
      script: { ann: ["Hello 🎭"] },
    });
    await world.call("team_remember", { text: "The automobile is red." });
    await world.post("Go");
    await world.turn("ann");
    await expect
      .poll(async () => (await world.call("team_recall", { query: "car" })).items, { timeout: 20_000 })
      .toHaveLength(1);
    await world.stop();

    const files = folder();
    const stores = [
      world.env,
      { ...(await freshEnvironment()), TROUPE_DATABASE_URL: undefined },
      await freshEnvironment(),
    ];
    for (const [index, env] of stores.entries()) {
      if (index > 0) await cli(env, files)("restore", `${index - 1}.gz`);
      await cli(env, files)("backup", `${index}.gz`);
    }

    expect(linesOf(join(files, "2.gz")).sort()).toEqual(linesOf(join(files, "0.gz")).sort());
    await world.restart(stores[2]);
    await expect
      .poll(async () => (await world.call("team_recall", { query: "car" })).items, { timeout: 20_000 })
      .toHaveLength(1);
  },
);

test("a restore refuses a store in use or a file that is not whole, and changes nothing", async () => {
  const files = folder({ "text.gz": "Not a backup" });
  const [used, empty] = [cli(await freshEnvironment(), files), cli(await freshEnvironment(), files)];
  await used("team", "create", "shop");
  await used("backup", "whole.gz");
  const lines = linesOf(join(files, "whole.gz"));
  writeFileSync(join(files, "cut.gz"), readFileSync(join(files, "whole.gz")).subarray(0, -40));
  writeFileSync(join(files, "short.gz"), gzipSync(lines.slice(0, -1).join("\n")));
  writeFileSync(join(files, "newer.gz"), gzipSync('{"troupeBackup":999}\n'));
  await empty("team", "list");

  await expect(used("backup", "whole.gz")).rejects.toThrow("exists");
  await expect(used("restore", "whole.gz")).rejects.toThrow("is not empty");
  for (const file of ["text.gz", "cut.gz", "short.gz"])
    await expect(empty("restore", file)).rejects.toThrow("is not a whole backup");
  await expect(empty("restore", "none.gz")).rejects.toThrow("cannot be read (ENOENT)");
  await expect(empty("restore", "newer.gz")).rejects.toThrow("newer version");
  expect((await empty.json("profile", "list")).items).toHaveLength(5);
  expect(await empty("restore", "whole.gz")).toMatch(/^Loaded \d+ rows/);
});
