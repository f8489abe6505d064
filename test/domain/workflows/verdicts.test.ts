import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { change, follow, handIn, runGraph, workshop } from "../../support/graphs.ts";
import { INJECTION } from "../../support/knowledge.ts";
import { repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const decide = (world, { id }, verdict, comment) => world.call("approval_decide", { id, verdict, comment });

test.each([
  ["topic", { topic_budget: 1 }],
  ["team", { breaker: 2 }],
])(
  "rejecting a stopped %s with words posts them and lets it go on; with none, status says how to",
  async (kind, team) => {
    const world = await workshop(team);
    const argue = () => world.ann("message_teammate", { to: "bob", text: "snake_case", topic: "naming" });
    await argue().then(argue);
    await decide(world, await world.approval("escalation"), "reject", "Use camelCase and move on.");
    const mail = (await world.bob("mail_read")).items.at(-1);
    expect(mail).toMatchObject({ from: "operator", topic: "naming", text: "Use camelCase and move on." });
    expect((await world.call("team_status")).stopped).toEqual([]);

    await argue().then(argue);
    await decide(world, await world.approval("escalation"), "reject", "  ");
    expect(await refusal(argue())).toMatchObject({ code: "conflict" });
    expect((await world.call("team_status")).stopped).toMatchObject([
      { kind, approvalId: null, text: expect.stringMatching(/reopens it|troupe team resume web-app/) },
    ]);
  },
);

const parked = {
  "a held message": (world) => world.ann("message_teammate", { to: "bob", text: INJECTION }),
  "a held memory": (world) => world.ann("team_remember", { text: INJECTION }),
  "a question": (world) => world.ann("message_teammate", { kind: "escalation", text: "May I?" }),
  "a failed task": async (world) => {
    await (await runGraph(world, [{ key: "a", subject: "A", assignee: "ann" }])).attempt("a");
    await world.ann("task_blocked", { reason: "No key." });
  },
  "a task that nobody can take": (world) => runGraph(world, [{ key: "a", subject: "A", role: "pilot" }]),
  "a spent budget": async (world) => {
    await world.call("team_member_add", { name: "cy" });
    await world.call("budget_set", { member_name: "cy", turns: 0 });
    await world.post("Go", { to: "cy" });
  },
  "a failed member": async (world) => {
    world.model.script({ cy: [{ status: 401 }] });
    world.model.always("cy", "");
    await world.call("team_member_add", { name: "cy" });
    await world.post("Go", { to: "cy" });
  },
};

test.each(
  Object.keys(parked).flatMap((what) => [
    ["approve", what],
    ["reject", what],
  ]),
)("the words that come with the verdict %s on %s reach the thread once", async (verdict, what) => {
  const world = await workshop();
  await parked[what](world);
  await decide(world, await world.until(async () => (await world.approvals())[0]), verdict, "Mind the gap.");
  await world.message("Mind the gap.");
  expect(await world.feed({ query: "Mind the gap" })).toHaveLength(1);
});

test("rejecting an ask that has timed out tells its asker that no answer will come", async () => {
  const world = await workshop();
  const asking = world.ann("ask_teammate", { to: "bob", question: "Which port?" });
  await world.state("ann", "waiting");
  world.clock.advance("15m");
  await asking;
  await decide(world, await world.approval("escalation"), "reject");
  const { delivery } = await world.message("the operator will not answer it");
  expect(delivery).toContainEqual(expect.objectContaining({ member: "ann", wakes: true }));
});

test("approving the Coordinator's draft starts it, but only the plan that was shown", async () => {
  const world = await workshop();
  const plan = (subject) => ({ name: "Orders", tasks: [change("a", "ann", { subject })] });
  const redraft = (request) => use("graph_update", { graph_id: request.id("graph"), ...plan("Rewrite it all") });
  world.model.script({ Coordinator: [use("graph_create", plan("Add orders")), "", redraft, ""] });
  await world.call("graph_draft", { goal: "Orders" });
  const first = await world.approval("stalled");
  expect(first).toMatchObject({
    body: "a: Add orders (ann)",
    actions: [{ label: "Keep as a draft" }, { label: "Start" }],
  });
  await world.turn("Coordinator");
  await world.post("Think bigger", { to: "Coordinator" });
  await world.turn("Coordinator", 2);
  expect(await refusal(decide(world, first, "approve"))).toMatchObject({ code: "conflict" });

  const [second] = await world.approvals();
  expect(await decide(world, second, "approve")).toMatchObject({ status: "approved", body: "a: Rewrite it all (ann)" });
  const graph = follow(world, await world.call("graph_get", { graph_id: second.graphId }));
  await handIn(world.ann, await graph.attempt("a"), { "a.txt": "a" });
  await graph.reaches("completed");
});

test("a draft can be deleted, with its tasks and its item, but a graph that has started cannot", async () => {
  const world = await workshop();
  world.model.script({
    Coordinator: [
      use("graph_create", { name: "Plan", tasks: [change("a"), change("b", undefined, { after: ["a"] })] }),
    ],
  });
  await world.call("graph_draft", { goal: "Orders" });
  const { graphId: graph_id } = await world.approval("stalled");
  await world.call("graph_delete", { graph_id });
  expect([
    await world.approvals(),
    (await world.call("task_list")).items,
    (await world.call("graph_list")).items,
  ]).toEqual([[], [], []]);
  const started = await runGraph(world, [change("a", "ann")]);
  expect(await refusal(world.call("graph_delete", { graph_id: started.graph_id }))).toMatchObject({ code: "conflict" });
});

test("after Leave parked, the member says how to go on, and resuming offers to allow more", async () => {
  const world = await startWorld({ script: { ann: ["One", "Two"] } });
  await world.call("budget_set", { turns: 1 });
  await world.post("First");
  await world.turn("ann");
  await world.post("Second");
  await decide(world, await world.approval("budget"), "reject");
  const { detail } = await world.member("ann");
  expect(detail).toContain("To allow more now, resume the team: troupe team resume web-app");
  expect(detail).not.toContain("Approve");
  const { heldBy } = await world.call("team_resume", { member_name: "ann" });
  expect((await world.call("team_resume")).heldBy).toEqual(heldBy);
  await decide(world, { id: heldBy[0].approvalId }, "approve");
  await world.message("Two");
});

test("resuming a member says so if its team is still paused", async () => {
  const world = await workshop();
  await world.call("team_pause");
  expect((await world.call("team_resume", { member_name: "ann" })).heldBy).toEqual([
    { text: "The operator paused the team. To go on, resume the team: troupe team resume web-app", approvalId: null },
  ]);
  expect((await world.call("team_resume")).heldBy).toEqual([]);
});

test.each([
  ["its graph is cancelled", (world, { graph_id }) => world.call("graph_cancel", { graph_id })],
  ["it is skipped", (_, graph) => graph.resolve("a", "skip")],
  ["it is failed", (_, graph) => graph.resolve("a", "fail")],
])("a task says that it waits on a command, which is withdrawn when %s", async (_, end) => {
  const team = { workspace: repository({ "a.txt": "a" }), permission: "edits" };
  const world = await startWorld({ team, script: { ann: [use("run_command", { command: "touch b" })] } });
  const graph = await runGraph(world, [change("a", "ann")]);
  const item = await world.approval("action");
  const waitingOn = expect.stringContaining(`waits for your approval (${item.id})`);
  expect(await graph.node("a")).toMatchObject({ waitingOn, reason: waitingOn });
  await end(world, graph);
  expect(await world.approvals()).toEqual([]);
  expect(await refusal(decide(world, item, "approve"))).toMatchObject({
    message: expect.stringContaining("withdrawn"),
  });
});

test("a task says so when its member never hands in, and when it is parked", async () => {
  const world = await startWorld({ script: { ann: ["", "", { status: 401 }] } });
  const graph = await runGraph(world, [{ key: "a", subject: "A", assignee: "ann" }]);
  await decide(world, await world.approval("stalled"), "reject");
  expect((await graph.node("a")).waitingOn).toMatch(/^ann has not handed it in.*retry or skip/);
  await world.post("Well?", { to: "ann" });
  await world.state("ann", "parked");
  expect((await graph.node("a")).waitingOn).toMatch(/^ann is parked\..*troupe team resume web-app ann$/s);
});

test("in a chain, a task waits for what its skipped prerequisites were waiting for", async () => {
  const world = await workshop();
  const keys = ["a", "b", "c", "d"];
  const chain = keys.map((key, at) => ({
    key,
    subject: key,
    assignee: at ? "bob" : "ann",
    after: keys.slice(at - 1, at),
  }));
  const graph = await runGraph(world, chain);
  await graph.attempt("a");
  await graph.resolve("c", "skip");
  await graph.resolve("b", "skip");
  await world.call("team_wait", { timeout: 0 });
  expect(await graph.node("d")).toMatchObject({ status: "pending", ready: false, reason: "Waits for a." });
  await world.ann("task_submit", { summary: "Done." });
  await graph.attempt("d");
});

test("a graph whose tasks were all skipped has nothing to land, and says so", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  for (const key of ["a", "b"]) await graph.resolve(key, "skip");
  const detail = expect.stringContaining("nothing to land");
  expect(await graph.reaches("completed")).toMatchObject({ hasWorkToLand: false, detail });
  expect(await refusal(world.land(graph))).toMatchObject({ code: "conflict", message: detail });
  await world.message("is complete. There is nothing to land.");
  expect(await (await world.finished({ "new.txt": "new" })).get()).toMatchObject({ hasWorkToLand: true });
});

test("a change to one task of a draft gives it a new item too, and the same plan drafted again shares one", async () => {
  const world = await workshop();
  const draft = use("graph_create", { name: "Orders", tasks: [change("a", "ann")] });
  world.model.script({ Coordinator: [draft, draft, ""] });
  await world.post("Plan", { to: "Coordinator" });
  await world.turn("Coordinator");
  const [item, ...others] = await world.approvals();
  expect(others).toEqual([]);
  const [{ id: task_id, revision }] = (await world.call("graph_get", { graph_id: item.graphId })).tasks;
  await world.call("task_update", { task_id, expected_revision: revision, action: "reassign", owner: "bob" });
  expect(await refusal(decide(world, item, "approve"))).toMatchObject({ code: "conflict" });
  expect(await refusal(world.call("graph_start", { graph_id: item.graphId, expected_revision: 1 }))).toMatchObject({
    code: "conflict",
  });
  expect(await world.approvals()).toMatchObject([{ body: "a: Do a (bob)" }]);
});

test("a comment on some other item leaves an escalated topic and a parked team as they are", async () => {
  const world = await workshop({ topic_budget: 1, breaker: 3 });
  await world.ann("team_remember", { text: INJECTION });
  for (const topic of ["general", "general", "other"])
    await world.ann("message_teammate", { to: "bob", text: "No", topic });
  await decide(world, await world.approval("held"), "reject", "Junk");
  expect((await world.call("team_status")).stopped).toMatchObject([
    { kind: "team", approvalId: expect.any(String) },
    { kind: "topic", approvalId: expect.any(String) },
  ]);
});
