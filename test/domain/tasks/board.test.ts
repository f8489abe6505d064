import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { INJECTION } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const act = (caller, { id, revision }, action, more) =>
  caller("task_update", { task_id: id, expected_revision: revision, action, ...more });

test("a hundred racing claims have one winner, and the rest are shown the task as it is", async () => {
  const world = await startWorld();
  const members = [];
  for (let index = 0; index < 100; index++) members.push(await world.seat(`m${index}`));
  const task = await world.call("task_create", { subject: "Prize" });
  const results = await Promise.allSettled(members.map((member) => act(member, task, "claim")));
  const winners = results.filter(({ status }) => status === "fulfilled");
  expect(winners).toHaveLength(1);
  for (const { reason } of results.filter(({ status }) => status === "rejected")) {
    expect(reason).toMatchObject({
      code: "team-task-conflict",
      current: { owner: winners[0].value.owner, revision: 2 },
    });
  }
});

test("a task is changed by its creator until it has an owner, and then by that owner", async () => {
  const world = await startWorld();
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  const made = await ann("task_create", { subject: "One" });
  expect(await refusal(act(bob, made, "delete"))).toMatchObject({ code: "team-rejected", reason: "not-permitted" });
  const claimed = await act(bob, await act(ann, made, "edit", { subject: "Two" }), "claim");
  expect(claimed).toMatchObject({ subject: "Two", status: "in_progress", owner: "bob", ready: false });
  expect((await refusal(act(ann, claimed, "complete"))).reason).toBe("not-permitted");
  expect((await refusal(act(ann, claimed, "claim"))).reason).toBe("already-owned");
  expect((await refusal(act(bob, claimed, "reassign", { owner: "ann" }))).reason).toBe("not-permitted");
  expect((await refusal(act(bob, claimed, "complete", { description: "Lost?" }))).code).toBe("invalid");
  expect((await refusal(act(world.call, made, "delete"))).code).toBe("team-task-conflict");
  expect((await refusal(ann("task_create", { subject: INJECTION }))).code).toBe("invalid");
  await world.call("team_member_retire", { member_name: "bob" });
  expect(await ann("task_get", { task_id: made.id })).toMatchObject({ status: "pending", owner: null, ready: true });
});

test("blockers make no cycle, follow a reopening, and cannot be deleted from under a task", async () => {
  const { call } = await startWorld();
  const first = await call("task_create", { subject: "First" });
  const second = await call("task_create", { subject: "Second", blocked_by: [first.id] });
  const third = await call("task_create", { subject: "Third", blocked_by: [second.id] });
  for (const [blocker, reason] of [
    [third.id, "cycle"],
    [first.id, "cycle"],
    ["nothing", "missing-blocker"],
  ]) {
    expect((await refusal(act(call, first, "set_dependencies", { blocked_by: [blocker] }))).reason).toBe(reason);
  }
  expect((await refusal(act(call, second, "claim"))).reason).toBe("blocked");
  expect((await refusal(act(call, second, "delete"))).reason).toBe("has-dependents");
  const ready = async () => (await call("task_list", { ready: true })).items.map((task) => task.subject);
  const done = await act(call, first, "complete");
  expect(await ready()).toEqual(["Second"]);
  await act(call, done, "reopen");
  expect(await ready()).toEqual(["First"]);
  await act(call, third, "delete");
  await act(call, second, "delete");
  expect((await call("task_list")).items).toHaveLength(1);
  expect((await call("task_get", { task_id: third.id })).status).toBe("deleted");
});

test("write scopes warn of overlap among unfinished tasks, by whole path segments", async () => {
  const { call } = await startWorld({ env: { TROUPE_MAX_TASKS: "3" } });
  const create = (path) => call("task_create", { subject: path, write_scopes: [path] });
  const api = await create("./src/api/**");
  expect((await create("src/api-docs")).warnings).toEqual([]);
  const inner = await create("src\\api\\orders.ts");
  expect(inner.warnings).toEqual([expect.stringContaining(api.id)]);
  expect((await call("task_get", { task_id: api.id })).warnings).toEqual([expect.stringContaining(inner.id)]);
  expect((await refusal(create("more"))).code).toBe("too-large");
  await act(call, api, "edit", { write_scopes: [] });
  expect((await call("task_get", { task_id: inner.id })).warnings).toEqual([]);
  expect((await refusal(create("../out"))).code).toBe("invalid");
});

test("an assigned task wakes its owner once it is ready, and one left undone is nudged and then parked", async () => {
  const world = await startWorld({ script: { ann: [use("task_list"), "", ""] } });
  const first = await world.call("task_create", { subject: "First" });
  const second = await world.call("task_create", { subject: "Second", blocked_by: [first.id], owner: "ANN" });
  await world.quiet();
  expect(world.model.requests).toEqual([]);
  await act(world.call, first, "complete");
  expect((await world.approval("stalled")).summary).toContain(second.id);
  expect(await world.turns("ann")).toHaveLength(2);
  await act(world.call, second, "complete");
  expect(await world.approvals()).toEqual([]);
});

test("a task is reopened for an owner only by somebody who may assign it, and otherwise for nobody", async () => {
  const world = await startWorld();
  const [ann] = [await world.seat("ann"), await world.seat("bob")];
  const done = await act(ann, await ann("task_create", { subject: "Index", owner: "ann" }), "complete");
  expect(await refusal(act(ann, done, "reopen", { owner: "bob" }))).toMatchObject({ reason: "not-permitted" });
  const reopened = await act(world.call, done, "reopen", { owner: "bob" });
  expect(reopened).toMatchObject({ status: "pending", owner: "bob" });
  expect(await act(world.call, await act(world.call, reopened, "complete"), "reopen")).toMatchObject({ owner: null });
});

test("a draft graph's tasks are not ready", async () => {
  const world = await startWorld();
  const { tasks } = await world.call("graph_create", { name: "Orders", tasks: [{ key: "a", subject: "Schema" }] });
  const listed = async (ready) => (await world.call("task_list", { ready })).items.length;
  expect([tasks[0].ready, await listed(true), await listed(false)]).toEqual([false, 0, 1]);
});
