import { expect } from "vitest";
import { test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

test("cost is kept by member, topic and team, and an unknown price is unknown, not zero", async () => {
  const reply = { text: "", usage: { input: 1_000_000, cached: 500_000, output: 100_000 } };
  const world = await startWorld({ script: { ann: [reply], bob: [reply] } });
  await world.call("team_member_update", { member_name: "ann", model_id: "compatible/priced" });
  await world.call("price_set", { model_id: "compatible/priced", input: 2, output: 10, cache_read: 0.5 });
  await world.post("Go", { to: "ann", topic: "a" });
  await world.post("Go", { to: "bob", topic: "b" });
  await world.quiet();

  const usage = await world.call("usage_get");
  expect(usage.members).toMatchObject([
    { name: "ann", dollars: 2.25, turns: 1 },
    { name: "bob", dollars: null },
  ]);
  expect(usage.topics).toMatchObject([
    { name: "a", dollars: 2.25 },
    { name: "b", dollars: null },
  ]);
  expect(usage.total).toMatchObject({
    inputTokens: 2_000_000,
    dollars: null,
    pricedDollars: 2.25,
    unpricedTokens: 1_100_000,
  });
});

test("a vendor's listed model needs no price to be set", async () => {
  const reply = { text: "", usage: { input: 100_000, output: 1000 } };
  const world = await startWorld({ team: { model_id: "anthropic/claude-sonnet-4-5" }, script: { ann: [reply] } });
  await world.post("Go");
  expect((await world.turn("ann")).dollars).toBeCloseTo(0.315);
});

test("a token budget stops a turn between steps, and approving allows as much again", async () => {
  const world = await startWorld({ script: { ann: [] } });
  world.model.always("ann", use("team_contracts"));
  await world.call("budget_set", { member_name: "ann", tokens: 300 });
  await world.post("Go");
  const spent = await world.approval("budget");
  expect(spent.summary).toContain("ann is parked. Its budget of 300 tokens a day is spent.");
  await world.turn("ann");
  expect(world.model.requests).toHaveLength(3);

  await world.call("team_resume");
  expect(await world.member("ann")).toMatchObject({ state: "parked" });
  await world.call("approval_decide", { id: spent.id, verdict: "approve" });
  await world.turn("ann", 2);
  expect(world.model.requests).toHaveLength(6);
});

test("a team's turn budget holds when members start together, and ends at midnight", async () => {
  const world = await startWorld({ script: { ann: [""], bob: [""], cy: [""] } });
  await world.call("budget_set", { turns: 2 });
  await world.post("Go");
  const spent = await world.approval("budget");
  await world.call("approval_decide", { id: spent.id, verdict: "reject" });
  for (const name of ["ann", "bob", "cy"]) await world.state(name, "parked");
  expect(world.model.requests).toHaveLength(2);
  world.clock.advance("15h");
  await world.quiet();
  expect(world.model.requests).toHaveLength(3);
});

test("a profile's dollar budget stops its member, and raising it lets the member go on", async () => {
  const world = await startWorld();
  world.model.script({ ann: ["", "Richer"] });
  await world.call("price_set", { model_id: "compatible/scripted", input: 10_000, output: 0 });
  await world.call("profile_create", { name: "Cheap", budget: { dollars: 1 } });
  await world.call("team_member_add", { name: "ann", profile: "cheap" });
  await world.post("One");
  await world.turn("ann");
  await world.post("Two");
  expect((await world.approval("budget")).summary).toContain("$1 a day");
  await world.call("budget_set", { member_name: "ann", dollars: 5 });
  await world.message("Richer");
});

test("a dollar budget that cannot be kept, for want of a price, stops the spending and says so", async () => {
  const world = await startWorld({ script: { ann: [use("team_contracts")] } });
  await world.call("budget_set", { dollars: 100 });
  await world.post("Go");
  expect((await world.approval("budget")).summary).toContain("price is unknown");
});

test("a server that reports no usage is still counted", async () => {
  const world = await startWorld({ script: { ann: [{ text: "Hello", usage: { unreported: true } }] } });
  await world.post("Go");
  expect((await world.turn("ann")).inputTokens).toBeGreaterThan(500);
});
