import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { commandWorld, run } from "../support/commands.ts";
import { change, runGraph, workshop } from "../support/graphs.ts";
import { INJECTION } from "../support/knowledge.ts";
import { commit, git, test } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

// Rules that refuse a call, each of which is too small for a suite of its own.

const refused = async (call, words) => expect((await refusal(call)).message).toContain(words);

test("a plan is refused for an unknown member or contract, and for a member who would review its own work", async () => {
  const world = await workshop();
  const create = (task) => world.call("graph_create", { name: "G", tasks: [task] });
  await refused(create(change("a", "nobody")), 'no member "nobody"');
  await refused(create(change("a", "ann", { reviewer: "ann" })), "nobody reviews their own work");
  await refused(create(change("a", "ann", { contract_id: "ct_none" })), 'no contract "ct_none"');
  expect((await world.call("graph_list")).items).toEqual([]);
});

test("a node cannot be given to its reviewer or the operator, or be accepted while it is being worked on", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann"), change("b", "ann", { after: ["a"], reviewer: "bob" })]);
  await graph.attempt("a");
  const { id: task_id, revision: expected_revision } = await graph.node("b");
  const reassign = (owner) => world.call("task_update", { task_id, expected_revision, action: "reassign", owner });
  await refused(reassign("bob"), "reviews this task");
  await refused(reassign("operator"), "goes to a member");
  await refused(graph.resolve("a", "accept"), "nothing to accept");
});

test("landing is refused, and changes nothing, if it conflicts or if the graph changed no files", async () => {
  const world = await workshop();
  const graph = await world.finished({ "shared.txt": "ann\n" });
  commit(world.workspace, { "shared.txt": "mine\n" });
  const head = git(world.workspace, "rev-parse", "HEAD");
  await refused(world.land(graph), "conflicts with the graph's in shared.txt");
  expect([git(world.workspace, "rev-parse", "HEAD"), git(world.workspace, "status", "-s")]).toEqual([head, ""]);

  const reading = await runGraph(world, [change("a", "ann", { mutates: false })], "Survey");
  await reading.attempt("a");
  await world.ann("task_submit", { summary: "Read." });
  await reading.reaches("completed");
  await refused(world.land(reading), "nothing to land");
});

test("a standing worktree whose setup fails leaves no member, folder or branch", async () => {
  const world = await workshop({ setup: "echo broken; false" });
  await refused(world.call("team_member_add", { name: "cy", worktree: true }), "broken");
  expect((await world.call("team_get")).members.map(({ name }) => name)).not.toContain("cy");
  expect([git(world.workspace, "worktree", "list").split("\n").length, git(world.workspace, "branch")]).toEqual([
    1,
    "* main",
  ]);
});

test("a pattern is granted only if it covers the command, and never for the network", async () => {
  const world = await commandWorld({ permission: "edits" });
  await world.start("echo one", run("echo two", { network: true }));
  await refused(world.decide({ patterns: ["rm *"] }), "must cover this very command");
  await world.decide({ verdict: "reject" });
  await refused(world.decide({ patterns: ["echo *"] }), "asks for the network");
  expect(await world.approvals()).toHaveLength(1);
});

test("a member cannot read a skill that is not its own, or hide an instruction in a topic's name", async () => {
  const world = await startWorld();
  const ann = await world.seat("ann");
  await world.call("skill_add", { content: "---\nname: deploy\ndescription: Ship it\n---\nPress." });
  await refused(ann("skill_get", { name: "deploy" }), "not one of your skills");
  await refused(ann("message_teammate", { text: "Hello", topic: INJECTION.slice(0, 190) }), "must be a plain label");
  expect(await world.feed()).toEqual([]);
});

test("a memory cannot be edited into a copy of another or while it is held, and a private note cannot be approved", async () => {
  const world = await startWorld();
  const ann = await world.seat("ann");
  const record = (content) => ann("memory_record", { type: "learning", content });
  const edit = ({ id: memory_id, revision }, content) =>
    ann("memory_update", { memory_id, expected_revision: revision, content });
  await record("One.");
  await refused(edit(await record("Two."), "One."), "already says that");
  await refused(edit(await record(INJECTION), "Harmless."), "held for the operator");
  const { id: memory_id } = await ann("remember", { text: "Mine." });
  await refused(world.call("memory_approve", { memory_id }), "private note");
});

test("only a member that the host runs can be lent, and such a member cannot read mail as an external one", async () => {
  const world = await startWorld();
  const ann = await world.seat("ann");
  await refused(
    world.call("peer_invite", { name: "far", lend: "web-app/ann" }),
    "not a project member that this host runs",
  );
  await world.call("team_member_update", { member_name: "ann", backend: "native" });
  expect((await refusal(ann("mail_read"))).code).toMatch(/forbidden|unauthenticated/);
});
