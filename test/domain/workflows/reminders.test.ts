import { expect } from "vitest";
import { runGraph } from "../../support/graphs.ts";
import { test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const remindersIn = async (world) => (await world.feed()).filter(({ text }) => text.startsWith("You have not"));

/** Ann has proposed a contract to Bob, on the topic `api`. */
async function teamWithContract(settings, env) {
  const world = await startWorld({ env, team: { ask_timeout: "10m", auto_review: false, ...settings } });
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  const terms = { title: "API", body: "Terms", parties: ["bob"], topic: "api" };
  const { id: contract_id } = await ann("propose_contract", terms);
  return {
    world,
    terms,
    contract_id,
    revise: () => ann("propose_contract", { ...terms, contract_id }),
    reject: (version) => bob("decide_contract", { contract_id, version, verdict: "reject", comment: "No." }),
  };
}

/** Lets time pass until a member that takes no turns has had this many reminders, and the operator has been told. */
async function ignoreReminder(world, member, count = 1) {
  world.clock.advance("11m");
  await world.until(async () => (await remindersIn(world)).filter(({ to }) => to === member).length === count);
  world.clock.advance("11m");
  return world.until(async () => (await world.approvals()).find((item) => item.member === member));
}

/** Gives Bob a task on an open topic, whose reminder shows that a round of reminders is over. Returns everybody reminded. */
async function remindedWithBob(world) {
  await world.call("task_create", { subject: "Elsewhere", owner: "bob", topic: "other" });
  world.clock.advance("11m");
  await world.message("You have not finished task");
  return (await remindersIn(world)).map(({ to }) => to);
}

test.for(["Fix login", "#42 Fix login"])("nobody is reminded of work on the escalated topic %s", async (topic) => {
  const world = await startWorld({ team: { topic_budget: 1, ask_timeout: "10m", auto_review: false } });
  const [, bob] = [await world.seat("ann"), await world.seat("bob")];
  const graph = await runGraph(world, [{ key: "a", subject: "Do a", assignee: "ann" }], topic);
  await graph.attempt("a");
  for (const text of ["One", "Two"]) await bob("message_teammate", { to: "ann", topic, text });
  await world.approval("escalation");
  expect(await remindedWithBob(world)).toEqual(["bob"]);
});

test("each rejected version of a contract that a graph waits for has its own reminder and inbox item", async () => {
  const { world, revise, reject, contract_id } = await teamWithContract();
  await runGraph(world, [{ key: "a", subject: "Do a", assignee: "bob", contract_id }]);

  for (const version of [1, 2]) {
    await reject(version);
    expect((await ignoreReminder(world, "ann", version)).summary).toContain(
      "ann has not revised the rejected contract",
    );

    await revise();
    expect(await world.approvals()).toEqual([]);
  }
});

test("nobody is reminded to revise a contract whose own topic is escalated", async () => {
  const { world, revise, reject, contract_id } = await teamWithContract({ topic_budget: 3 });
  await runGraph(world, [{ key: "a", subject: "Do a", assignee: "bob", contract_id }]);
  await reject(1);
  await revise();
  await reject(2);
  await world.approval("escalation");
  expect(await remindedWithBob(world)).toEqual(["bob"]);
});

test("a revision withdraws the item about a task that is no longer first in its queue", async () => {
  const { world, revise, reject, contract_id } = await teamWithContract();
  const cat = await world.seat("cat");
  const graph = await runGraph(world, [
    { key: "first", subject: "Do first", assignee: "cat" },
    { key: "a", subject: "Do a", assignee: "bob", contract_id, after: ["first"] },
    { key: "b", subject: "Do b", assignee: "bob", contract_id },
  ]);
  await graph.attempt("first");
  await reject(1);
  await ignoreReminder(world, "ann");
  await cat("task_submit", { summary: "Done." });
  await graph.nodeWhere("a", ({ reason }) => reason?.startsWith("Waits until"));

  await revise();
  expect(await world.approvals()).toEqual([]);
});

test.for(["before", "after"])(
  "the Coordinator is reminded of a rejected contract whose proposer left %s its own reminder",
  async (when) => {
    const { world, reject, terms, contract_id } = await teamWithContract();
    await runGraph(world, [{ key: "a", subject: "Do a", assignee: "bob", contract_id }]);
    await reject(1);
    if (when === "after") await ignoreReminder(world, "ann");
    world.model.script({ Coordinator: ["", use("propose_contract", { ...terms, contract_id }), ""] });
    await world.call("team_member_retire", { member_name: "ann" });

    const item = await world.approval("stalled");
    expect(item.summary).toMatch(/^Coordinator has not revised the rejected contract/);
    await world.call("approval_decide", { id: item.id, verdict: "approve" });
    await world.message(`Contract ${contract_id} version 2`);
    expect(await world.approvals()).toEqual([]);
  },
);

test("the operator is told of business that falls to a member with no model", async () => {
  const { world, reject, contract_id } = await teamWithContract({}, { TROUPE_MODEL: undefined });
  await runGraph(world, [{ key: "a", subject: "Do a", assignee: "bob", contract_id }]);
  await reject(1);
  await world.call("team_member_retire", { member_name: "ann" });
  const { id, kind, summary } = await ignoreReminder(world, "Coordinator");
  expect([kind, summary]).toEqual([
    "stalled",
    expect.stringMatching(/^Coordinator has not revised.*No model is set.*--model/),
  ]);
  expect((await world.call("team_status")).stopped).toContainEqual(
    expect.objectContaining({ approvalId: id, text: summary }),
  );
});

test("a proposer that comes back is reminded of its rejected contract, in the Coordinator's place", async () => {
  const { world, reject, contract_id } = await teamWithContract({}, { TROUPE_MODEL: undefined });
  await runGraph(world, [{ key: "a", subject: "Do a", assignee: "bob", contract_id }]);
  await reject(1);
  await world.call("team_member_retire", { member_name: "ann" });
  await ignoreReminder(world, "Coordinator");

  await world.call("team_member_reinstate", { member_name: "ann" });
  expect(await world.approvals()).toEqual([]);
  expect((await ignoreReminder(world, "ann")).summary).toMatch(
    /^ann has not revised the rejected contract .*"API".*"Do a"/,
  );
});
