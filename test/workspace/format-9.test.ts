import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { commandWorld } from "../support/commands.ts";
import { withStore } from "../support/direct.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, folder, git, read, repository, test, write } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";

/** Stops the host, and leaves these attempts as format 9 did: in linked worktrees, with none of the later columns. */
async function asFormat9(world, graph, attempts, meanwhile = () => {}) {
  await world.stop();
  for (const { worktree, branch } of attempts) {
    for (const path of [worktree, join(dirname(worktree), ".state", basename(worktree))])
      rmSync(path, { recursive: true });
    git(world.workspace, "worktree", "add", "-q", worktree, branch);
  }
  const trial = join(world.env.TROUPE_WORKTREES, basename(graph.branch));
  for (const path of [trial, join(dirname(trial), ".state", basename(trial))])
    rmSync(path, { recursive: true, force: true });
  git(world.workspace, "worktree", "add", "-q", "--detach", trial, graph.branch);
  const blank = { base: null, base_branch: null, checked_commit: null, checked_by: null };
  await withStore(world.env, (_, { db }) => db.updateTable("graphs").set(blank).execute());
  meanwhile();
  await world.restart();
}

test.each(["retry", "accept"])("an attempt in a linked worktree finishes by %s, with its work", async (resolution) => {
  const world = await workshop(
    { check: "git status --short && test -f half.txt" },
    { "web/a.txt": "", "api/b.txt": "" },
  );
  git(world.workspace, "sparse-checkout", "set", "web");
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  await asFormat9(world, graph, [attempt], () => write(attempt.worktree, { "half.txt": "half\n" }));
  expect(existsSync(join(attempt.worktree, "api"))).toBe(false);

  const { taskId: task_id } = await world.approval("stalled");
  expect((await world.call("task_diff", { task_id })).changes).toMatchObject([{ path: "half.txt" }]);
  await graph.resolve("a", resolution);
  if (resolution === "retry") await handIn(world.ann, await graph.attempt("a", 2), {});
  await graph.reaches("completed");
  await world.land(graph);
  expect(world.filesOn("main")).toEqual(["api/b.txt", "half.txt", "web/a.txt"]);
  expect(git(world.workspace, "worktree", "list").split("\n")).toHaveLength(1);
});

test("a merge that was under way in a linked worktree keeps its conflicts, and can be finished", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  const [first, second] = [await graph.attempt("a"), await graph.attempt("b")];
  await handIn(world.ann, first, { "shared.txt": "ann\n", "ann.txt": "" });
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, second, { "shared.txt": "bob\n" });
  await graph.attempt("b", 2);
  await asFormat9(world, graph, [second], () =>
    expect(() => git(second.worktree, "merge", "--no-commit", graph.branch)).toThrow("CONFLICT"),
  );

  await graph.attempt("b", 2, "uncertain");
  await graph.resolve("b", "accept");
  expect((await world.approval("escalation")).summary).toContain("Conflicts remain in shared.txt");
  write(second.worktree, { "shared.txt": "both\n" });
  await graph.resolve("b", "accept");
  await graph.attempt("b", 3, "completed");
  expect(git(world.workspace, "show", `${graph.branch}:shared.txt`, `${graph.branch}:ann.txt`)).toBe("both");
});

test("a graph that has no base on record is still kept from an older branch", async () => {
  const world = await workshop();
  git(world.workspace, "branch", "release-1");
  commit(world.workspace, { "unrelated.txt": "" });
  const graph = await world.finished({ "a.txt": "" });
  await asFormat9(world, graph, []);
  git(world.workspace, "switch", "-q", "release-1");
  expect((await refusal(world.land(graph))).message).toContain("would bring in 1 commit");
});

sandboxTest("a standing worktree goes on working, and the user's .git stays closed to it", async () => {
  const [root, worktrees] = [repository({ "app/a.txt": "" }), folder()];
  const standing = join(worktrees, "web-app-ann-abc123");
  git(root, "worktree", "add", "-q", "-b", "troupe/web-app-ann-abc123", standing);
  const world = await commandWorld({ workspace: join(root, "app") }, { TROUPE_WORKTREES: worktrees });
  await world.call("team_member_update", { member_name: "ann", workspace: join(standing, "app") });
  const [written, committed] = await world.does("echo x > a.txt && git status -s", "git add . || echo x > ../.git");
  expect(written).toBe("Exit code 0.\n M a.txt");
  expect(committed).toMatch(/^Exit code 1/);
  commit(standing, {});
  expect(read(standing, "app/a.txt")).toBe("x\n");
});

test("a graph whose branch has lost the files outside a sparse checkout is not landed", async () => {
  const world = await workshop({}, { "web/a.txt": "", "api/b.txt": "" });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  rmSync(join(attempt.worktree, "api"), { recursive: true });
  await handIn(world.ann, attempt, {});
  await graph.reaches("completed");
  git(world.workspace, "sparse-checkout", "set", "web");
  await asFormat9(world, graph, []);
  expect((await refusal(world.land(graph))).message).toContain("outside your sparse checkout: api/b.txt");
  expect(world.filesOn("main")).toContain("api/b.txt");
});
