import { once } from "node:events";
import { execa } from "execa";
import { expect } from "vitest";
import { sqliteFile } from "../../src/core/home.ts";
import { withStore } from "../support/direct.ts";
import { folder, test } from "../support/places.ts";

test("opening a new SQLite store waits for another process that is writing to the file", async () => {
  const home = folder();
  const program = `
    const { DatabaseSync } = require("@photostructure/sqlite");
    const database = new DatabaseSync(process.argv[1], { timeout: 5000 });
    database.exec("begin immediate");
    console.log("locked");
    setTimeout(() => database.exec("commit"), 1000);`;
  const other = execa(process.execPath, ["--input-type=commonjs", "-e", program, sqliteFile(home)]);
  await once(other.stdout, "data");
  expect(await withStore({ TROUPE_HOME: home }, (call) => call("team_list", {}))).toMatchObject({ items: [] });
  await other;
});
