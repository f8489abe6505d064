import { expect } from "vitest";
import { OWNER_TOKEN, refusal, TEAM } from "../../support/api.ts";
import { runGraph } from "../../support/graphs.ts";
import { mcpOverHttp } from "../../support/mcp.ts";
import { folder, test } from "../../support/places.ts";
import { pause, use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const submit = (more) => use("task_submit", { summary: "Done.", ...more });
const task = (key, more) => ({ key, subject: `Do ${key}`, ...more });
const statuses = ({ tasks }) => Object.fromEntries(tasks.map(({ key, status }) => [key, status]));

test("a branch that is not taken is skipped to its end, and does not hang the join", async () => {
  const world = await startWorld({
    script: { ann: [submit(), submit({ outcome: "Small" }), submit(), submit()] },
  });
  const graph = await runGraph(world, [
    task("size"),
    task("patch", { when: { task: "size", outcome: "small" } }),
    task("redesign", { when: { task: "size", outcome: "large" } }),
    task("migrate", { after: ["redesign"] }),
    task("report", { after: ["patch", "migrate"] }),
  ]);
  expect(statuses(await graph.reaches("completed"))).toEqual({
    size: "completed",
    patch: "completed",
    redesign: "skipped",
    migrate: "skipped",
    report: "completed",
  });
  const requests = world.model.requestsOf("ann");
  expect(requests[1].latest).toContain("outcome: must say");
  expect(requests[3].history).not.toContain("is yours: Do size");
  expect((await graph.evidence("redesign")).map(({ kind }) => kind)).toEqual(["wait", "skip"]);
  expect((await graph.node("report")).unchecked).toBe(true);
});

test("independent nodes run together, each with the free member whose role fits", async () => {
  const world = await startWorld();
  const [writing, testing] = [pause(), pause()];
  await world.call("team_member_add", { name: "ann", role_id: "tester" });
  await world.call("team_member_add", { name: "bob", role_id: "technical-writer" });
  world.model.script({ ann: [testing, ""], bob: [writing, ""] });
  const graph = await runGraph(world, [
    task("one", { subject: "Update the README" }),
    task("two"),
    task("three", { role: "Editor" }),
  ]);
  expect((await writing.reached).latest).toContain("Update the README");
  expect((await testing.reached).latest).toContain("Do two");
  expect((await world.approval("stalled")).summary).toMatch(/No member can take it.*role Editor/);
  for (const step of [writing, testing]) step.release(submit());
  await graph.resolve("three", "skip");
  await graph.reaches("completed");
  expect(await world.approvals()).toEqual([]);
});

test("a node waits for its contract, is given the agreed version, and is flagged by a revision", async () => {
  const world = await startWorld();
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  const propose = (paging, contract_id) =>
    ann("propose_contract", { title: "API", body: { paging }, parties: ["bob"], contract_id });
  const { id } = await propose("offset");
  const graph = await runGraph(world, [task("build", { assignee: "ann", contract_id: id })]);
  await graph.nodeWhere("build", ({ reason }) => reason.includes("agreed"));
  await propose("cursor", id);
  await bob("decide_contract", { contract_id: id, verdict: "approve", version: 2 });
  expect((await world.message("is yours")).text).toMatch(/version 2.*cursor/s);
  await ann("task_submit", { summary: "Built." });
  await graph.reaches("completed");
  await propose("none", id);
  expect(await graph.node("build")).toMatchObject({
    contractVersion: 2,
    contractOutdated: true,
    warnings: [expect.any(String)],
  });
});

test("a blocked node fails the graph until the operator answers, and then goes on in its conversation", async () => {
  const world = await startWorld({
    script: { ann: [use("task_blocked", { reason: "Which region?" }), submit()] },
  });
  const graph = await runGraph(world, [task("deploy")]);
  await graph.reaches("failed");
  const node = await graph.node("deploy");
  const forced = world.call("task_update", { task_id: node.id, expected_revision: node.revision, action: "complete" });
  expect((await refusal(forced)).reason).toBe("graph-node");
  await world.call("question_answer", { id: (await world.approval("escalation")).id, text: "Frankfurt" });
  await graph.reaches("completed");
  expect(world.model.requestsOf("ann")[1].history).toMatch(/Do deploy.*Frankfurt/s);
});

test("a member that never hands in is nudged, and its node goes to another when it is removed", async () => {
  const world = await startWorld({ script: { ann: ["I am done.", "Really."], bob: [submit()] } });
  const graph = await runGraph(world, [task("one", { assignee: "ann" })]);
  expect((await world.approval("stalled")).summary).toContain("has not handed in");
  await world.call("team_member_retire", { member_name: "ann" });
  expect((await graph.reaches("completed")).tasks[0].owner).toBe("bob");
});

test("a pause starts nothing new, and a cancel stops the turn and does not offer it again", async () => {
  const [first, second] = [pause(), pause()];
  const world = await startWorld({ script: { ann: [first, second] } });
  const graph = await runGraph(world, [task("one"), task("two", { after: "one" })]);
  const { graph_id } = graph;
  await first.reached;
  await world.call("graph_pause", { graph_id });
  first.release(submit());
  await graph.attempt("one", 1, "completed");
  await world.quiet();
  expect((await graph.node("two")).attempts).toEqual([]);
  await world.call("graph_resume", { graph_id });
  const { closed } = await second.reached;
  expect(statuses(await world.call("graph_cancel", { graph_id }))).toEqual({ one: "completed", two: "skipped" });
  await closed;
  await world.quiet();
  expect(await world.turns("ann")).toHaveLength(2);
});

test("the Coordinator drafts from a goal, and no model can set a check", async () => {
  const world = await startWorld({ team: { workspace: folder() }, script: { ann: [] } });
  world.model.script({ Coordinator: [use("graph_create", { name: "Plan", tasks: [task("one")] }), ""] });
  await world.call("graph_draft", { goal: "Ship it" });
  const { graphId: graph_id } = await world.approval("stalled");
  expect(JSON.stringify(world.model.requests[0].body.tools)).not.toContain('"check":');

  const mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  const checked = { project_id: TEAM, graph_id, name: "Plan", tasks: [task("one", { check: "true" })] };
  expect((await refusal(mcp("graph_update", checked))).code).toBe("forbidden");
  await world.call("graph_update", checked);
  expect((await mcp("graph_update", { ...checked, tasks: [task("one")] })).tasks[0].check).toBe("true");
  expect((await refusal(world.call("graph_start", { graph_id, expected_revision: 1 }))).code).toBe("conflict");
});
