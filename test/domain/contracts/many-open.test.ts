import { expect, onTestFinished, vi } from "vitest";
import { Pipeline } from "../../../src/store/postgres/pipeline.ts";
import { SqliteDriver } from "../../../src/store/sqlite/driver.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

const OPEN = 30;

async function teamWithOpenContracts() {
  const world = await startWorld({ team: { topic_budget: 1000, breaker: 1000, ask_timeout: "10m" } });
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob"), await world.seat("cy")];
  for (let index = 0; index < OPEN; index++) {
    const terms = { title: `Contract ${index}`, body: "Terms", parties: ["bob", "cy"], topic: `topic-${index}` };
    const { id } = await ann("propose_contract", terms);
    if (index % 2) await bob("decide_contract", { contract_id: id, verdict: "approve" });
  }
  return world;
}

test("a post does not cost a statement for each open contract", async () => {
  const world = await teamWithOpenContracts();
  const spies = [vi.spyOn(SqliteDriver.prototype, "executeQuery"), vi.spyOn(Pipeline.prototype, "send")];
  onTestFinished(() => vi.restoreAllMocks());
  await world.call("team_post", { to: "ann", text: "Hello" });

  const sent = spies.flatMap((spy) => spy.mock.calls.map(([query]) => query.sql ?? query));
  for (const table of ["contract_parties", "nudges", "topics"]) {
    const { length } = sent.filter((sql) => sql.includes(`"${table}"`));
    expect(length, table).toBeGreaterThan(0);
    expect(length, table).toBeLessThan(OPEN / 2);
  }
});

test("each missing verdict gets one reminder, and then one item in the inbox", async () => {
  const world = await teamWithOpenContracts();
  const missing = OPEN * 1.5;
  const remindersTo = async (name) =>
    (await world.call("team_feed", { limit: 500 })).items.filter(
      ({ to, text }) => to === name && text.startsWith("You have not decided"),
    ).length;
  world.clock.advance("11m");
  await world.until(async () => (await remindersTo("cy")) > 0);
  world.clock.advance("11m");
  await world.until(async () => (await world.call("approval_list", { limit: 500 })).items.length === missing);
  expect([await remindersTo("bob"), await remindersTo("cy")]).toEqual([OPEN / 2, OPEN]);
});
