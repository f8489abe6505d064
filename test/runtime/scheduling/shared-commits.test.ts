import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../../support/places.ts";
import { query } from "../../support/postgres.js";
import { use } from "../../support/scripted-model.ts";
import { execSqlite } from "../../support/sqlite.ts";
import { startWorld } from "../../support/world.ts";

/** Has the database refuse the new rows of a table that meet a condition. Returns the function that ends that. */
async function refuseRows({ env }, table, condition) {
  const url = env.TROUPE_DATABASE_URL;
  const run = (statement) =>
    url ? query(url, statement) : execSqlite(join(env.TROUPE_HOME, "troupe.sqlite3"), statement);
  const trigger = `create trigger refuse before insert on ${table} for each row when (${condition})`;
  await run(
    url
      ? `create function refuse() returns trigger language plpgsql as 'begin raise ''Refused''; end'; ${trigger} execute function refuse()`
      : `${trigger} begin select raise(abort, 'Refused'); end`,
  );
  return () => run(url ? `drop trigger refuse on ${table}` : "drop trigger refuse");
}

const quietWorld = (script) => startWorld({ script, env: { TROUPE_LOG: "silent" } });
const texts = async (world) => (await world.call("team_feed")).items.map(({ text }) => text);
const turnsOf = async (world, member_name) => (await world.call("turn_list", { member_name })).items;

test("a team tool whose step cannot be stored has no effect either", async () => {
  const send = use("message_teammate", { to: "pat", text: "Port 80" });
  const world = await quietWorld({ ann: [send, send, "Sent."] });
  await world.seat("pat");
  const accept = await refuseRows(world, "steps", "new.tool = 'message_teammate'");
  await world.call("team_post", { to: "ann", text: "Tell pat" });
  await world.until(async () => (await turnsOf(world, "ann")).find(({ status }) => status === "failed"));
  expect(await texts(world)).toEqual(["Tell pat"]);

  await accept();
  world.clock.advance("1m");
  await world.message("Sent.");
  expect(await texts(world)).toEqual(["Tell pat", "Port 80", "Sent."]);
});

test("a turn that was begun in a change that then failed calls no model", async () => {
  const world = await quietWorld({ ann: ["Heard."] });
  const accept = await refuseRows(world, "events", "new.type = 'turn.started'");
  await expect(world.call("team_post", { to: "ann", text: "Lost" })).rejects.toThrow();

  await accept();
  await world.call("team_post", { to: "ann", text: "Kept" });
  await world.message("Heard.");
  expect(await texts(world)).toEqual(["Kept", "Heard."]);
  expect(world.model.requestsOf("ann").map(({ history }) => history.includes("Lost"))).toEqual([false]);
  expect(await turnsOf(world, "ann")).toHaveLength(1);
});

test("a post is stored even if the turn that it calls for cannot begin, and that turn begins later", async () => {
  const world = await quietWorld({ ann: ["Heard."] });
  const accept = await refuseRows(world, "turns", "new.member = 'ann'");
  await world.call("team_post", { to: "ann", text: "Hello" });
  expect(await turnsOf(world, "ann")).toEqual([]);

  await accept();
  await world.message("Heard.");
  expect(await texts(world)).toEqual(["Hello", "Heard."]);
});
