import { join } from "node:path";
import { Readable } from "node:stream";
import { expect } from "vitest";
import { readSettings } from "../../src/core/settings.ts";
import { jsonLines } from "../../src/runtime/backends/coding/cli-process.ts";
import { takeBackup } from "../../src/store/backup.ts";
import { restoreBackup } from "../../src/store/restore.ts";
import { connect } from "../../src/store/store.ts";
import { TEAM } from "../support/api.ts";
import { withStore } from "../support/direct.ts";
import { folder, freshEnvironment, test } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

// From Node 24 on, readline ends a line at the first two of these, and JSON escapes none of them.
const text = "one\u2028two\u2029three\u0085four";

test("a message with Unicode's line separators comes back from a backup", async () => {
  const [world, fresh, file] = [await startWorld(), await freshEnvironment(), join(folder(), "backup.gz")];
  await world.post(text);
  for (const [env, act] of [
    [world.env, takeBackup],
    [fresh, restoreBackup],
  ]) {
    const { db, engine, close } = await connect(readSettings(env), false);
    await act(db, engine, file).finally(close);
  }
  expect((await withStore(fresh, (call) => call("team_feed", { project_id: TEAM }))).items).toMatchObject([{ text }]);
});

test("and from a coding CLI's output", async () => {
  const lines = [];
  for await (const line of jsonLines(Readable.from([`${JSON.stringify({ text })}\r\n{"last":`, "true}"])))
    lines.push(line);
  expect(lines).toEqual([{ text }, { last: true }]);
});
