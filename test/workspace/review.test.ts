import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { builds, giveGoal } from "../support/goals.ts";
import { change, follow, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, git, read, repository, test, write } from "../support/places.ts";

/** Ann has written lines 1 and 2 of list.txt, and then Bob line 3. */
async function twoAuthors(team) {
  const world = await workshop(team);
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob", { after: ["a"] })]);
  await handIn(world.ann, await graph.attempt("a"), { "list.txt": "one\ntwo\n" });
  await handIn(world.bob, await graph.attempt("b"), { "list.txt": "one\ntwo\nthree\n", "shared.txt": "end\n" });
  await graph.reaches("completed");
  const about = (name) => (more) => world.call(name, { graph_id: graph.graph_id, ...more });
  return { world, graph, diff: about("graph_diff"), ask: about("graph_request_changes"), about };
}

const branches = ({ workspace }) => git(workspace, "branch", "--format=%(refname:short)").split("\n");

test("a graph has one diff, against its base, whatever the user has committed since", async () => {
  const { world, diff } = await twoAuthors();
  commit(world.workspace, { "mine.txt": "mine\n" });

  expect((await diff()).files).toMatchObject([
    { path: "list.txt", status: "added", additions: 3, diff: expect.stringContaining("+one\n+two\n+three") },
    { path: "shared.txt", status: "modified", additions: 1, deletions: 1 },
  ]);
});

test("each line comment goes to whoever wrote the line, and what comes back is checked", async () => {
  const { world, graph, diff, ask } = await twoAuthors({ check: "! grep -q oops list.txt" });
  const comments = [
    { path: "list.txt", line: 1, text: "Capitals." },
    { path: "shared.txt", line: 1, text: "Say finish." },
  ];

  expect(await ask({ comments })).toMatchObject({ status: "running" });

  expect(await world.approvals()).toEqual([]);
  expect(await graph.node("changes-1")).toMatchObject({
    assignee: "ann",
    description: expect.stringMatching(/line 1, which reads "one".*Capitals/s),
  });
  expect(await graph.node("changes-2")).toMatchObject({ assignee: "bob" });
  await handIn(world.bob, await graph.attempt("changes-2"), { "shared.txt": "finish\n" });
  await handIn(world.ann, await graph.attempt("changes-1"), { "list.txt": "oops\ntwo\nthree\n" });
  await world.message("is back with you");
  await handIn(world.ann, await graph.attempt("changes-1", 2), { "list.txt": "ONE\ntwo\nthree\n" });
  await graph.reaches("completed");
  expect((await diff({ since_last_look: true })).files).toMatchObject([
    { path: "list.txt", additions: 1, deletions: 1 },
    { path: "shared.txt" },
  ]);
  expect(git(world.workspace, "status", "--porcelain")).toBe("");
  expect(await world.approvals()).toMatchObject([{ kind: "review" }]);
});

test("the member who gets a comment still has the conversation in which it did the task", async () => {
  const world = await workshop({ permission: "edits" });
  await world.call("team_member_add", { name: "dev" });
  world.model.always("dev", "");
  world.model.script({ dev: builds({ "a.txt": "a\n" }, "I chose lower case.") });
  const graph = await giveGoal(world, "Add a letter", { to: "dev" });
  await graph.reaches("completed");
  await world.quiet();

  world.model.script({ dev: builds({ "b.txt": "b\n" }) });
  await world.call("graph_request_changes", { graph_id: graph.graph_id, comment: "One more." });
  await graph.reaches("completed");

  const told = world.model.requestsOf("dev").find(({ latest }) => latest.includes("One more."));
  expect(told.history).toContain("Created a.txt");
  expect(world.filesOn((await graph.get()).branch)).toEqual(["a.txt", "b.txt", "shared.txt"]);
});

test("a request that cannot be carried out is refused, and changes nothing", async () => {
  const { graph, ask } = await twoAuthors();

  expect(await refusal(ask({ comment: " " }))).toMatchObject({ code: "invalid" });
  for (const [path, line] of [
    ["--help", 1],
    ["../x", 1],
    ["list.txt", 99],
  ])
    expect(await refusal(ask({ comments: [{ path, line, text: "x" }] }))).toMatchObject({ code: "invalid" });
  expect(await refusal(ask({ comment: "x", head: "0".repeat(40) }))).toMatchObject({ code: "conflict" });
  expect(await graph.get()).toMatchObject({ status: "completed", tasks: [{ key: "a" }, { key: "b" }] });
});

test("after landing, comments make a follow-up graph, and the user's checkout is not touched", async () => {
  const { world, graph, ask } = await twoAuthors();
  await world.land(graph, { squash: true });

  const next = follow(world, await ask({ comments: [{ path: "list.txt", line: 3, text: "Four." }] }));
  await handIn(world.bob, await next.attempt("changes-1"), { "list.txt": "one\ntwo\nfour\n" });
  await next.reaches("completed");

  expect(next.graph_id).not.toBe(graph.graph_id);
  expect(read(world.workspace, "list.txt")).toBe("one\ntwo\nthree\n");
  await world.land(next);
  expect(read(world.workspace, "list.txt")).toBe("one\ntwo\nfour\n");
});

test("a squash is one commit, with the message that was given, and landing again adds none", async () => {
  const { world, graph } = await twoAuthors();
  commit(world.workspace, { "mine.txt": "mine\n" }, "Mine");

  await world.land(graph, { squash: true, message: "Add the list\n\n# Not a comment" });
  await world.land(graph, { squash: true });

  expect(git(world.workspace, "log", "--format=%s")).toBe("Add the list\nMine\nStart");
  expect(git(world.workspace, "log", "-1", "--format=%b")).toContain("# Not a comment");
  expect(world.filesOn("main")).toEqual(["list.txt", "mine.txt", "shared.txt"]);
  expect(git(world.workspace, "status", "--porcelain")).toBe("");
});

test.each([true, false])("a revert undoes a landing once, and keeps later work (squashed: %s)", async (squash) => {
  const { world, graph, about } = await twoAuthors();
  await world.land(graph, { squash });
  commit(world.workspace, { "later.txt": "later\n" });

  const { revertedCommit } = await about("graph_revert")();

  expect((await about("graph_revert")()).revertedCommit).toBe(revertedCommit);
  expect(git(world.workspace, "rev-parse", "main")).toBe(revertedCommit);
  expect(world.filesOn("main")).toEqual(["later.txt", "shared.txt"]);
  expect(read(world.workspace, "shared.txt")).toBe("start\n");
});

test("a revert that conflicts with later work names the file, and changes nothing", async () => {
  const { world, graph, about } = await twoAuthors();
  await world.land(graph);
  commit(world.workspace, { "shared.txt": "mine\n" }, "Mine");

  expect((await refusal(about("graph_revert")())).message).toContain("shared.txt");
  expect(git(world.workspace, "log", "-1", "--format=%s")).toBe("Mine");
});

test("cleaning removes what has landed, and unmerged work only when it is told to", async () => {
  const { world, graph } = await twoAuthors();
  const clean = async (more) => (await world.call("graph_clean", more)).items;
  const dropped = await runGraph(world, [change("c", "ann")], "Dropped");
  const { worktree } = await dropped.attempt("c");
  write(worktree, { "draft.txt": "An hour's work\n" });
  await world.call("graph_cancel", { graph_id: dropped.graph_id });

  await clean();
  expect(branches(world)).toContain(graph.branch);
  await world.land(graph, { squash: true });
  expect((await clean({ remove: "nothing" })).filter(({ removed }) => removed)).toEqual([]);
  const kept = (await clean()).filter(({ removed }) => !removed);

  expect(branches(world)).not.toContain(graph.branch);
  expect(kept).toContainEqual(
    expect.objectContaining({ name: worktree, unmerged: expect.stringContaining("draft.txt") }),
  );
  expect(read(worktree, "draft.txt")).toBe("An hour's work\n");
  await clean({ graph_id: dropped.graph_id, remove: "all" });
  expect([existsSync(worktree), branches(world)]).toEqual([false, ["main"]]);
  expect((await world.call("graph_diff", { graph_id: graph.graph_id })).files).toHaveLength(2);
});

test("a comment on a removed line goes to whoever removed it, with a path that they can open", async () => {
  const workspace = join(repository({ "pkg/list.txt": "one\ntwo\nthree\n" }), "pkg");
  const world = await workshop({ workspace });
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob", { after: ["a"] })]);
  await handIn(world.ann, await graph.attempt("a"), { "pkg/list.txt": "one\nthree\n" });
  await handIn(world.bob, await graph.attempt("b"), { "pkg/list.txt": "one\nthree\nfour\n" });
  await graph.reaches("completed");

  await world.call("graph_request_changes", {
    graph_id: graph.graph_id,
    comments: [{ path: "list.txt", line: 2, side: "old", text: "Keep it." }],
  });

  expect(await graph.node("changes-1")).toMatchObject({
    assignee: "ann",
    description: expect.stringContaining('On "list.txt", line 2 as it was before, which reads "two"'),
  });
  expect(await world.call("graph_cancel", { graph_id: graph.graph_id })).toMatchObject({
    status: "completed",
    hasWorkToLand: true,
  });
});

test("after a conflict on landing, the graph catches up, and its author resolves it", async () => {
  const world = await workshop();
  const graph = await world.finished({ "shared.txt": "theirs\n" });
  commit(world.workspace, { "shared.txt": "mine\n", "mine.txt": "mine\n" });
  expect((await refusal(world.land(graph))).message).toContain("troupe graph catch-up");

  const { tasks } = await world.call("graph_catch_up", { graph_id: graph.graph_id });
  await handIn(world.ann, await graph.attempt(tasks[1].key), { "shared.txt": "both\n" });
  await graph.reaches("completed");

  expect((await world.call("graph_diff", { graph_id: graph.graph_id })).files).toMatchObject([{ path: "shared.txt" }]);
  await world.land(graph);
  expect(read(world.workspace, "shared.txt")).toBe("both\n");
});
