import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { runGraph } from "../../support/graphs.ts";
import { INJECTION } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

async function pair(team) {
  const world = await startWorld({ team: { auto_review: false, ...team } });
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  const act = async (member, { id: task_id }, action) =>
    member("task_update", { task_id, action, expected_revision: (await member("task_get", { task_id })).revision });
  const agree = async (more) => {
    const { id, version } = await ann("propose_contract", {
      title: "API",
      body: "v",
      parties: ["bob"],
      topic: "api",
      ...more,
    });
    return bob("decide_contract", { contract_id: id, version, verdict: "approve" });
  };
  const isParked = async () => (await world.member("ann")).state === "parked";
  return Object.assign(world, {
    ann,
    bob,
    act,
    agree,
    isParked,
    say: (topic) => ann("message_teammate", { to: "bob", text: "Mine", topic }),
  });
}

test("neither a completed task nor an agreed contract reopens an escalated topic", async () => {
  const world = await pair({ topic_budget: 2 });
  const { id, version } = await world.ann("propose_contract", {
    title: "API",
    body: "v",
    parties: ["bob"],
    topic: "api",
  });
  await world.say("api");
  await world.say("api");
  await world.act(world.ann, await world.ann("task_create", { subject: "Trivial", topic: "api" }), "complete");
  await world.bob("decide_contract", { contract_id: id, version, verdict: "approve" });
  expect(await world.topic("api")).toMatchObject({ status: "escalated" });
  expect(await world.approvals()).toMatchObject([{ kind: "escalation", topic: "api" }]);
  expect(await refusal(world.say("api"))).toMatchObject({ code: "conflict" });
});

test("only a task's first completion and a contract's first agreement restart a topic's count", async () => {
  const world = await pair();
  const exchanges = async () => (await world.topic("api")).exchanges;
  const task = await world.ann("task_create", { subject: "Trivial", topic: "api" });
  await world.say("api");
  await world.act(world.ann, task, "complete");
  expect(await exchanges()).toBe(0);
  await world.say("api");
  for (const action of ["reopen", "complete"]) await world.act(world.ann, task, action);
  expect(await exchanges()).toBe(1);
  const { id } = await world.agree();
  expect(await exchanges()).toBe(0);
  await world.agree({ contract_id: id });
  expect(await exchanges()).toBe(1);
});

test("new tasks and new contracts do not restart the breaker, and the wake-ups that they cause count", async () => {
  const world = await pair({ breaker: 5 });
  const blocker = await world.ann("task_create", { subject: "First" });
  await world.bob("task_create", { subject: "Second", owner: "bob", blocked_by: [blocker.id] });
  // A proposal and its agreement wake one member each.
  await world.agree();
  for (const action of ["complete", "reopen", "complete", "reopen"]) await world.act(world.ann, blocker, action);
  expect(await world.isParked()).toBe(false);
  await world.act(world.ann, blocker, "complete");
  expect(await world.isParked()).toBe(true);
  await world.act(world.ann, await world.ann("task_create", { subject: "Trivial" }), "complete");
  expect(await world.approvals()).toMatchObject([{ summary: expect.stringContaining("5 exchanges") }]);
});

test("a graph that the operator started restarts the breaker at each task, and its briefs are not counted", async () => {
  const world = await pair({ breaker: 2 });
  const keys = ["a", "b", "c"];
  const graph = await runGraph(
    world,
    keys.map((key, at) => ({ key, subject: key, assignee: "ann", after: keys.slice(0, at) })),
  );
  for (const key of keys) {
    await graph.attempt(key);
    await world.say(key);
    await world.ann("task_submit", { summary: "Done." });
  }
  await graph.reaches("completed");
  expect(await world.approvals("all")).toEqual([]);
});

test("the same escalation, or the same held message, makes one item however often it is sent", async () => {
  const world = await pair();
  for (let times = 0; times < 35; times++) {
    await world.ann("message_teammate", { kind: "escalation", text: times % 2 ? "Which  port?" : "which port?" });
    await world.ann("message_teammate", { to: "bob", text: INJECTION });
  }
  await world.bob("message_teammate", { kind: "escalation", text: "Which port?" });
  const items = await world.approvals();
  expect(items.map(({ kind, member }) => [kind, member])).toEqual([
    ["escalation", "ann"],
    ["held", "ann"],
    ["escalation", "bob"],
  ]);
  await world.call("question_answer", { id: items[0].id, text: "8080" });
  await world.ann("message_teammate", { kind: "escalation", text: "Which port?" });
  expect(await world.approvals()).toHaveLength(3);
});

test("a task with the subject of an unfinished one is made, with a warning", async () => {
  const world = await pair();
  const first = await world.ann("task_create", { subject: "Write the docs", owner: "ann" });
  expect(first.warnings).toEqual([]);
  const second = await world.bob("task_create", { subject: "write the DOCS" });
  expect(second.warnings).toEqual([expect.stringContaining(`${first.id}, which ann has,`)]);
  await world.act(world.ann, first, "complete");
  await world.act(world.bob, second, "delete");
  expect((await world.bob("task_create", { subject: "Write the docs" })).warnings).toEqual([]);
});

test("a # before a topic is no part of its name, wherever the topic is given", async () => {
  const world = await pair();
  await world.post("One", { topic: "naming" });
  await world.post("Two", { topic: "#Naming" });
  await world.say("# naming");
  await world.post("Three", { topic: "#" });
  expect((await world.call("topic_list")).items.map(({ name }) => name)).toEqual(["general", "naming"]);
  expect(await world.feed({ topic: "#naming" })).toHaveLength(3);
  expect(await world.ann("task_create", { subject: "Name it", topic: "#naming" })).toMatchObject({ topic: "naming" });
  expect(await world.call("schedule_create", { when: "every:1h", text: "Go", topic: "#daily" })).toMatchObject({
    topic: "daily",
  });
});
