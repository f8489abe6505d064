import { expect } from "vitest";
import { runGraph } from "../../support/graphs.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

const remindersIn = async (world) => (await world.feed()).filter(({ text }) => text.startsWith("You have not"));

test.for(["Fix login", "#42 Fix login"])("nobody is reminded of work on the escalated topic %s", async (topic) => {
  const world = await startWorld({ team: { topic_budget: 1, ask_timeout: "10m", auto_review: false } });
  const [, bob] = [await world.seat("ann"), await world.seat("bob")];
  const graph = await runGraph(world, [{ key: "a", subject: "Do a", assignee: "ann" }], topic);
  await graph.attempt("a");
  for (const text of ["One", "Two"]) await bob("message_teammate", { to: "ann", topic, text });
  await world.approval("escalation");
  await world.call("task_create", { subject: "Elsewhere", owner: "bob", topic: "other" });

  world.clock.advance("11m");
  await world.message("You have not finished task");
  expect((await remindersIn(world)).map(({ to }) => to)).toEqual(["bob"]);
});

test("each rejected version of a contract that a graph waits for has its own reminder and inbox item", async () => {
  const world = await startWorld({ team: { ask_timeout: "10m", auto_review: false } });
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  const terms = { title: "API", body: "Terms", parties: ["bob"], topic: "api" };
  const { id: contract_id } = await ann("propose_contract", terms);
  await runGraph(world, [{ key: "a", subject: "Do a", assignee: "bob", contract_id }]);

  for (const version of [1, 2]) {
    await bob("decide_contract", { contract_id, version, verdict: "reject", comment: "No." });
    world.clock.advance("11m");
    await world.until(async () => (await remindersIn(world)).length === version);
    world.clock.advance("11m");
    expect((await world.approval("stalled")).summary).toContain("ann has not revised the rejected contract");

    await ann("propose_contract", { ...terms, contract_id });
    expect(await world.approvals()).toEqual([]);
  }
});
