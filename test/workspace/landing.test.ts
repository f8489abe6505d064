import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, git, read, test, write } from "../support/places.ts";

const NOT_BOTH = "! test -f a.txt || ! test -f b.txt";

test("tasks that pass their own checks and break each other do not complete the graph", async () => {
  const world = await workshop({ check: NOT_BOTH });
  const graph = await runGraph(world, [
    change("a", "ann", { check: "test -f a.txt" }),
    change("b", "bob", { check: "test -f b.txt -o -f c.txt" }),
  ]);
  const [first, second] = [await graph.attempt("a"), await graph.attempt("b")];
  await handIn(world.ann, first, { "a.txt": "" });
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, second, { "b.txt": "" });
  expect((await world.message("is back with you")).text).toContain(NOT_BOTH);

  git((await graph.attempt("b", 2)).worktree, "mv", "b.txt", "c.txt");
  await handIn(world.bob, second, {});
  expect((await graph.reaches("completed")).tasks).toHaveLength(2);
});

test("a task may leave the team's check failing for a later one to mend", async () => {
  const world = await workshop({ check: "test -f test.txt -a -f code.txt" });
  const graph = await runGraph(world, [change("a", "ann", { check: "true" }), change("b", "ann", { after: ["a"] })]);
  await handIn(world.ann, await graph.attempt("a"), { "test.txt": "" });
  await handIn(world.ann, await graph.attempt("b"), { "code.txt": "" });
  await graph.reaches("completed");
});

test.each([
  ["passes", { "test.txt": "", "code.txt": "" }, 1],
  ["fails, and goes to the last author", { "test.txt": "" }, 2],
])("when the last task is skipped, the team's check still runs, and %s", async (_, files, attempts) => {
  const world = await workshop({ check: "test -f code.txt" });
  const graph = await runGraph(world, [change("a", "ann", { check: "true" }), change("b", "bob", { after: ["a"] })]);
  await handIn(world.ann, await graph.attempt("a"), files);
  await graph.attempt("b");
  await graph.resolve("b", "skip");
  if (attempts > 1) {
    const mending = await graph.attempt("team-check", 2);
    expect((await world.message("is back with you")).text).toMatch(/Make the team's check pass.*exited with 1/s);
    expect((await refusal(graph.resolve("team-check", "skip"))).message).toContain("only when the team's check passes");
    await handIn(world.ann, mending, { "code.txt": "" });
  }
  expect((await graph.reaches("completed")).tasks.at(-1).attempts).toHaveLength(attempts);
  expect(world.filesOn(graph.branch)).toContain("code.txt");
});

test("commits that were added to the graph's branch by hand are checked before they land", async () => {
  const world = await workshop({ check: NOT_BOTH });
  const graph = await world.finished({ "a.txt": "" });
  git(world.workspace, "switch", "-q", graph.branch);
  commit(world.workspace, { "b.txt": "" });
  expect((await refusal(world.land(graph))).message).toContain("the graph's own branch");
  git(world.workspace, "switch", "-q", "main");
  expect((await refusal(world.land(graph))).message).toMatch(/exited with 1.*Nothing was changed on main/);
});

test("landing on an older branch is refused unless `into` names it, and always names the branch", async () => {
  const world = await workshop();
  git(world.workspace, "branch", "release-1");
  commit(world.workspace, { "unrelated.txt": "" });
  const graph = await world.finished({ "a.txt": "" });
  git(world.workspace, "switch", "-q", "release-1");

  expect((await refusal(world.land(graph))).message).toMatch(/started from main.*on release-1 would bring in 1 commit/);
  expect(world.filesOn("release-1")).toEqual(["shared.txt"]);
  expect((await refusal(world.land(graph, { into: "--all" }))).code).toBe("not-found");

  expect(await world.land(graph, { into: "main" })).toMatchObject({ landedBranch: "main" });
  expect(world.filesOn("main")).toEqual(["a.txt", "shared.txt", "unrelated.txt"]);
  expect(readdirSync(world.workspace).sort()).toEqual([".git", "shared.txt"]);

  const { landedBranch, landedCommit } = await world.land(graph, { into: "release-1" });
  expect([landedBranch, landedCommit]).toEqual(["release-1", git(world.workspace, "rev-parse", "HEAD")]);
  expect(git(world.workspace, "status", "--porcelain")).toBe("");
});

test("landing keeps the user's staged, unstaged and ignored files, and refuses to overwrite one", async () => {
  const world = await workshop({}, { "shared.txt": "", "staged.txt": "", ".gitignore": "*.env\n" });
  const graph = await world.finished({ ".gitignore": "", "local.env": "theirs" });
  write(world.workspace, { "shared.txt": "unstaged", "staged.txt": "staged", "local.env": "mine" });
  git(world.workspace, "add", "staged.txt");
  expect((await refusal(world.land(graph))).message).toMatch(/on main.*local\.env/s);
  expect(read(world.workspace, "local.env")).toBe("mine");
  expect(existsSync(join(world.workspace, ".git/index.lock"))).toBe(false);

  git(world.workspace, "clean", "-qfX");
  await world.land(graph);
  expect(git(world.workspace, "status", "--porcelain")).toBe(" M shared.txt\nM  staged.txt");
});

test("a member's words put no control character and no trailer in a commit", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  commit(attempt.worktree, { "a.txt": "" }, "Mine\n\nReviewed-by: Nobody <nobody@example.invalid>");
  await handIn(
    world.ann,
    attempt,
    {},
    { summary: "Done\u001b[2J.\r\n\nSigned-off-by: Nobody <nobody@example.invalid>" },
  );
  await graph.reaches("completed");
  expect(git(world.workspace, "log", "--format=%(trailers)", graph.branch).trim()).toBe("");
  expect(git(world.workspace, "log", "--format=%B", graph.branch)).toContain("Done[2J.\n\n> Signed-off-by");
});
