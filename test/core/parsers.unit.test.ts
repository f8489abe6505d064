import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/core/errors.ts";
import { readSettings } from "../../src/core/settings.ts";
import { takeBackup } from "../../src/store/backup.ts";
import { versionOf } from "../../src/store/migrate.ts";
import { restoreBackup } from "../../src/store/restore.ts";
import { connect } from "../../src/store/store.ts";
import { withGraphFile } from "../../src/surfaces/cli/graph-file.ts";
import { withStore } from "../support/direct.ts";
import { mangled, oddText } from "../support/mangling.ts";
import { folder, repository } from "../support/places.ts";

const faultIn = (work) =>
  work.then(
    () => undefined,
    (error) => (error instanceof Refusal ? undefined : error),
  );

test("a mangled graph file makes a graph or is refused", async () => {
  const file = join(folder(), "graph.yaml");
  await withStore({ TROUPE_HOME: folder(), PATH: process.env.PATH }, async (call) => {
    const { id: project_id } = await call("team_create", { name: "shop", workspace: repository() });
    for (const name of ["frontend", "backend", "reviewer"]) await call("team_member_add", { project_id, name });
    for (const content of fc.sample(mangled(readFileSync("examples/orders.graph.yaml", "utf8")), 200)) {
      writeFileSync(file, content);
      expect(
        await faultIn(withGraphFile(file, (plan) => call("graph_create", { ...plan, project_id }))),
      ).toBeUndefined();
    }
  });
});

test("a mangled backup is loaded whole, or refused with nothing written", async () => {
  const [source, file] = [{ TROUPE_HOME: folder() }, join(folder(), "backup.gz")];
  await withStore(source, (call) => call("team_create", { name: "shop" }));
  const sound = await connect(readSettings(source), false);
  await takeBackup(sound.db, sound.engine, file).finally(sound.close);

  for (const content of fc.sample(mangled(gunzipSync(readFileSync(file)).toString()), 30)) {
    writeFileSync(file, gzipSync(content));
    const { db, engine, close } = await connect(readSettings({ TROUPE_HOME: folder() }), false);
    const [{ reason }] = await Promise.allSettled([restoreBackup(db, engine, file)]);
    if (reason) expect([reason instanceof Refusal, await versionOf(db, engine)]).toEqual([true, 0]);
    else expect(await db.selectFrom("teams").select("id").execute()).toHaveLength(1);
    await close();
  }
});

test("any value of any setting is taken, or refused by the setting's name", () => {
  const names = [...new Set(readFileSync("docs/reference/settings.md", "utf8").match(/\b(TROUPE|OTEL)_[A-Z_]+/g))];
  fc.assert(
    fc.property(fc.constantFrom(...names), oddText, (name, value) => {
      try {
        readSettings({ [name]: value });
      } catch (error) {
        expect(error).toMatchObject({ code: "invalid", message: expect.stringContaining(name) });
      }
    }),
    { numRuns: 1000 },
  );
});
