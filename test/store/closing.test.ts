import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { withStore } from "../support/direct.ts";
import { folder, test } from "../support/places.ts";

test("once a SQLite store is closed, its one file holds everything", async () => {
  const [home, copy] = [folder(), folder()];
  await withStore({ TROUPE_HOME: home }, (call) => call("team_create", { name: "shop" }));
  copyFileSync(join(home, "troupe.sqlite3"), join(copy, "troupe.sqlite3"));
  expect((await withStore({ TROUPE_HOME: copy }, (call) => call("team_list", {}))).items).toMatchObject([
    { name: "shop" },
  ]);
});
