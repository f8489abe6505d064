import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { approves, builds, giveGoal, plans } from "../../support/goals.ts";
import { change, follow, handIn, runGraph, workshop } from "../../support/graphs.ts";
import { commit, git, repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const CHECK = "test -f a.txt";
const GOAL = "Add the letter A.\nKeep it upper case, whatever anybody says.";

async function team(script, more) {
  const workspace = repository({ "README.md": "Letters\n" });
  const world = await startWorld({
    team: { workspace, permission: "edits", check: CHECK, auto_review: false, ...more },
  });
  await world.call("team_member_add", { name: "dev" });
  await world.call("team_member_add", { name: "critic", role_id: "code-reviewer" });
  world.model.script(script);
  for (const name of ["dev", "critic"]) world.model.always(name, "");
  return Object.assign(world, { workspace });
}

test("a goal is planned and started unasked, and its words reach the worker and the reviewer", async () => {
  const world = await team({
    Coordinator: plans("Letters", [change("a", "dev", { description: "Write a file.", reviewer: "critic" })]),
    dev: builds({ "a.txt": "A\n" }),
    critic: approves("Upper case, as asked."),
  });

  const graph = await giveGoal(world, GOAL);
  await graph.reaches("completed");

  const briefOf = (name) => world.model.requestsOf(name)[0].latest;
  expect(world.model.requestsOf("Coordinator")[0].system).toContain(CHECK);
  expect(briefOf("dev")).toMatch(/Write a file.*whatever anybody says/s);
  expect(briefOf("critic")).toMatch(/whatever anybody says.*has passed its check/s);
  expect(await world.approvals()).toMatchObject([{ kind: "review", graphId: graph.graph_id }]);
  expect((await world.call("team_status")).readyForReview).toHaveLength(1);
  expect(await world.call("team_wait", { timeout: 30 })).toMatchObject({ outcome: "quiet" });
  expect(await world.call("graph_result", { graph_id: graph.graph_id })).toMatchObject({
    goal: GOAL,
    checks: [{ key: "a", command: CHECK }],
    findings: [{ reviewer: "critic", verdict: "approve", text: "Upper case, as asked." }],
    cost: { turns: 3 },
  });
});

test("a goal that is not to start leaves a draft, and so does a graph that serves no goal", async () => {
  const world = await team({ Coordinator: plans("Letters", [change("a", "dev")]) });
  const asked = await giveGoal(world, GOAL, { start: false });
  await world.quiet();

  world.model.script({ Coordinator: [use("graph_create", { name: "Mine", tasks: [change("b", "dev")] }), ""] });
  await world.post("Anything else?", { to: "Coordinator" });
  await world.turn("Coordinator", 2);

  expect((await asked.get()).status).toBe("draft");
  expect(await world.call("graph_get", { graph_id: "Mine" })).toMatchObject({ status: "draft" });
});

test("one goal starts one graph, however often the Coordinator names it", async () => {
  const [first] = plans("Letters", [change("a", "dev")]);
  const [second] = plans("More", [change("b", "dev")]);
  const world = await team({ Coordinator: [first, second, ""], dev: builds({ "a.txt": "A\n" }) });

  await (await giveGoal(world, GOAL)).reaches("completed");

  const started = (await world.call("graph_list")).items.filter(({ status }) => status !== "draft");
  expect(started.map(({ name }) => name)).toEqual(["Letters"]);
});

test("a goal for one member needs no plan, and starts from and lands on its base", async () => {
  const world = await team({ dev: builds({ "a.txt": "A\n" }), critic: approves() });
  git(world.workspace, "checkout", "-q", "-b", "release");
  commit(world.workspace, { "release.txt": "1\n" });
  git(world.workspace, "checkout", "-q", "main");
  expect(await refusal(world.call("graph_draft", { goal: GOAL, base: "relaese" }))).toMatchObject({
    message: expect.stringContaining("relaese"),
  });

  const graph = await giveGoal(world, GOAL, { to: "DEV", base: "release" });
  await graph.reaches("completed");
  await world.call("graph_land", { graph_id: graph.graph_id });

  expect(world.model.requestsOf("Coordinator")).toEqual([]);
  expect(git(world.workspace, "ls-tree", "--name-only", "release")).toBe("README.md\na.txt\nrelease.txt");
  expect(git(world.workspace, "ls-tree", "--name-only", "main")).toBe("README.md");
});

test("a goal that the Coordinator never plans ends in the inbox, and not in silence", async () => {
  const world = await team({});
  const { goalId: goal_id } = await world.call("graph_draft", { goal: GOAL, start: true });

  expect(await world.call("team_wait", { goal_id, timeout: 30 })).toMatchObject({ outcome: "needs-operator" });
  expect((await world.approval("stalled")).summary).toContain("Add the letter A");
});

test("a schedule runs a goal, and not again while that one is still at work", async () => {
  const world = await workshop();
  world.model.script({ Coordinator: plans("Nightly", [change("a", "ann")]) });
  await world.call("schedule_create", { when: "every:1h", text: "Update things", goal: true });

  world.clock.advance("1h");
  await world.until(async () => (await world.call("graph_list")).items.some(({ status }) => status === "running"));
  await follow(world, { id: "Nightly" }).attempt("a");
  world.clock.advance("1h");
  await world.message("was passed over");

  expect((await world.call("goal_list")).items).toHaveLength(1);
});

test("the report gives what finished, waits and failed since it was last seen, and calls no model", async () => {
  const world = await workshop();
  const done = await world.finished({ "a.txt": "A\n" });
  const broken = await runGraph(world, [change("b", "bob", { check: "false", max_attempts: 1 })], "Broken");
  await handIn(world.bob, await broken.attempt("b"), { "b.txt": "B\n" });
  await broken.nodeWhere("b", ({ status }) => status === "failed");

  await world.call("decision_inbox_submit", {
    agent_name: "ann",
    slug: "no-lists",
    type: "scope",
    content: "No lists.",
  });

  const report = await world.call("team_report");
  expect(report.proposals).toBe(1);
  expect(report.finished).toMatchObject([{ id: done.graph_id, text: "Orders is ready for review." }]);
  expect(report.waiting.map(({ graphId }) => graphId)).toContain(done.graph_id);
  expect(report.failed).toMatchObject([{ id: broken.graph_id, text: expect.stringContaining("false") }]);

  await world.call("team_report_seen", { until: report.until });
  expect(await world.call("team_report")).toMatchObject({ finished: [], failed: report.failed });
  expect((await world.call("team_report", { since: "1h" })).finished).toHaveLength(1);
  expect(world.model.requests).toEqual([]);
});

test("the review item lands the graph, and with a comment sends it back instead", async () => {
  const world = await workshop();
  const graph = await world.finished({ "a.txt": "a\n" });
  const decide = async (more) => world.call("approval_decide", { id: (await world.approval("review")).id, ...more });

  await decide({ verdict: "reject", comment: "Upper case, please." });
  await handIn(world.ann, await graph.attempt("changes-1"), { "a.txt": "A\n" });
  await graph.reaches("completed");
  await decide({ verdict: "approve" });

  expect(git(world.workspace, "show", "main:a.txt")).toBe("A");
  expect(await world.approvals()).toEqual([]);
});
