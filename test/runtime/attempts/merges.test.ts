import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globbySync } from "globby";
import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { change, handIn, runGraph, workshop } from "../../support/graphs.ts";
import { folder, git, repository, test } from "../../support/places.ts";
import { sandboxTest } from "../../support/sandbox.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

test("a node is checked, reviewed and merged without touching the user's checkout until it is landed", async () => {
  const world = await workshop(
    { check: "test -f ready.tmp && grep good a.txt", setup: "touch ready.tmp" },
    { ".gitignore": "*.tmp\n" },
  );
  const { workspace, ann, bob } = world;
  writeFileSync(join(workspace, "mine.txt"), "mine");
  git(workspace, "add", "mine.txt");
  writeFileSync(join(workspace, ".git/hooks/post-checkout"), `#!/bin/sh\ntouch '${workspace}/hooked'`, { mode: 0o755 });
  const graph = await runGraph(world, [change("a", "ann", { reviewer: "bob" })]);

  await handIn(ann, await graph.attempt("a"), { "b.txt": "" });
  expect((await world.message("is back with you")).text).toContain("a.txt: No such file");
  await handIn(ann, await graph.attempt("a", 2), { "a.txt": "good\n" });
  expect((await world.message("Review ann's work")).text).toMatch(/The check printed:\s+good\n.*\+good/s);
  await bob("task_submit", { summary: "Say more.", outcome: "reject" });
  const last = await graph.attempt("a", 4);
  await handIn(ann, last, { "a.txt": "very good\n" });
  await graph.attempt("a", 5);
  await bob("task_submit", { summary: "Fine.", outcome: "approve" });
  const [done] = (await graph.reaches("completed")).tasks;
  expect(done.unchecked).toBe(false);
  expect((await world.call("task_diff", { task_id: done.id })).changes.map(({ path }) => path)).toEqual([
    "a.txt",
    "b.txt",
  ]);
  expect(git(workspace, "status", "--porcelain")).toBe("A  mine.txt");
  expect(git(workspace, "rev-list", "--count", "main")).toBe("1");

  git(workspace, "commit", "-qm", "Mine");
  await world.call("graph_land", { graph_id: graph.graph_id });
  expect(readFileSync(join(workspace, "a.txt"), "utf8")).toBe("very good\n");
  expect(git(workspace, "status", "--porcelain")).toBe("");
  expect(git(workspace, "branch", "--format=%(refname:short)").split("\n")).toEqual(["main", graph.branch]);
  expect(existsSync(last.worktree)).toBe(false);
});

test("a conflict goes to the member with the files named, then to the operator, who can mend and accept it", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  const [first, second] = [await graph.attempt("a"), await graph.attempt("b")];
  await handIn(world.ann, first, { "shared.txt": "ann\n" });
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, second, { "shared.txt": "bob\n" });
  expect((await world.message("is back with you")).text).toContain("Resolve the conflicts in shared.txt");
  await handIn(world.bob, second, {});
  expect((await world.approval("escalation")).summary).toContain("Conflicts remain in shared.txt");
  expect((await refusal(world.call("graph_land", { graph_id: graph.graph_id }))).code).toBe("conflict");

  writeFileSync(join(second.worktree, "shared.txt"), "both\n");
  await graph.resolve("b", "accept");
  await graph.attempt("b", 3, "completed");
  expect(git(world.workspace, "show", `${graph.branch}:shared.txt`)).toBe("both");

  writeFileSync(join(world.workspace, "shared.txt"), "unsaved\n");
  await graph.reaches("completed");
  expect((await refusal(world.call("graph_land", { graph_id: graph.graph_id }))).message).toContain("shared.txt");
  expect(readFileSync(join(world.workspace, "shared.txt"), "utf8")).toBe("unsaved\n");
});

test("of two changes that pass alone but fail together, the second goes back with the first merged in", async () => {
  const world = await workshop({ check: "! test -f a.txt || ! test -f b.txt" });
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  const [first, second] = [await graph.attempt("a"), await graph.attempt("b")];
  await handIn(world.ann, first, { "a.txt": "" });
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, second, { "b.txt": "" });
  await world.message("It passed alone, but not once merged");
  expect(existsSync(join(second.worktree, "a.txt"))).toBe(true);
  expect(git(world.workspace, "ls-tree", "--name-only", graph.branch)).toBe("a.txt\nshared.txt");
});

test("a node out of attempts keeps its work, and accepting it does not get it past the check", async () => {
  const world = await workshop({ check: "exit 3" });
  const graph = await runGraph(world, [change("a", "ann", { max_attempts: 1 })]);
  const attempt = await graph.attempt("a");
  await handIn(world.ann, attempt, { "a.txt": "work" });
  await graph.reaches("failed");
  await graph.resolve("a", "accept");
  await graph.attempt("a", 2, "failed");
  await world.call("graph_cancel", { graph_id: graph.graph_id });
  expect(git(world.workspace, "show", `${attempt.branch}:a.txt`)).toBe("work");
  expect(git(world.workspace, "ls-tree", "--name-only", graph.branch)).toBe("shared.txt");
});

test("after a restart an attempt is uncertain, is not offered again, and can be accepted as it stands", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann")]);
  writeFileSync(join((await graph.attempt("a")).worktree, "half.txt"), "half\n");
  await world.restart();
  await graph.attempt("a", 1, "uncertain");
  expect((await world.ann("mail_read")).items.map(({ text }) => text)).toEqual([expect.stringContaining("Do no more")]);
  expect((await refusal(world.ann("task_submit", { summary: "Late" }))).reason).toBe("no-attempt");
  const { taskId: task_id } = await world.approval("stalled");
  expect((await world.call("task_diff", { task_id })).changes[0].diff).toContain("+half");
  await graph.resolve("a", "accept");
  await graph.reaches("completed");
  expect(git(world.workspace, "show", `${graph.branch}:half.txt`)).toBe("half");
});

test("a merge that reached git but not the database is recorded, and not made twice", async () => {
  // The check hangs only in the merge queue's worktree, which is the one whose name has no task's key.
  const world = await workshop({ check: 'case "$PWD" in *--a-*) ;; *) touch checking; sleep 600;; esac' });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  await handIn(world.ann, attempt, { "a.txt": "a" });
  const marks = () => globbySync("*/checking", { cwd: dirname(attempt.worktree), absolute: true });
  await expect.poll(marks, { timeout: 30_000 }).toHaveLength(1);
  await world.stop();
  const merged = git(dirname(marks()[0]), "rev-parse", "HEAD");
  git(world.workspace, "branch", "-f", graph.branch, merged);
  await world.restart();
  expect((await graph.reaches("completed")).tasks[0].mergedCommit).toBe(merged);
  expect(git(world.workspace, "rev-list", "--merges", graph.branch)).toBe(merged);
});

sandboxTest("a check cannot read the host's state or write outside its worktree", async () => {
  const world = await workshop();
  const check = `! cat '${world.env.TROUPE_HOME}/host.json' && ! touch '${world.workspace}/escaped' && ! touch '${world.workspace}/.git/x'`;
  const graph = await runGraph(world, [change("a", "ann", { check, max_attempts: 1 })]);
  await handIn(world.ann, await graph.attempt("a"), { "a.txt": "a" });
  await graph.attempt("a", 1, "completed");
});

test("a graph's branch is not moved under a user who has it checked out", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  git(world.workspace, "switch", "-q", graph.branch);

  await handIn(world.ann, attempt, { "a.txt": "" });

  expect((await world.approval("escalation")).summary).toContain(`is checked out in ${world.workspace}`);
  expect(git(world.workspace, "status", "--short")).toBe("");
});

test("a workspace inside a repository keeps its place in each worktree, and a standing worktree is the member's own", async () => {
  const root = repository({ "app/readme.txt": "hello" });
  const world = await startWorld({
    team: { workspace: join(root, "app"), permission: "edits", check: "test -f readme.txt" },
  });
  const { workspace } = await world.call("team_member_add", { name: "ann", worktree: true });
  const write = (path) => use("write_file", { path, content: "x" });
  world.model.script({
    ann: [write("loose.txt"), "", write("built.txt"), use("task_submit", { summary: "Built." })],
  });
  await world.post("Go");
  await world.turn("ann");
  const graph = await runGraph(world, [change("a")]);
  await graph.reaches("completed");
  expect(existsSync(join(workspace, "loose.txt"))).toBe(true);
  expect(git(root, "ls-tree", "-r", "--name-only", graph.branch)).toBe("app/built.txt\napp/readme.txt");
  expect(git(root, "status", "--porcelain")).toBe("");
});

test("a workspace that is not a repository, or has no commit, is refused by cause", async () => {
  const workspace = folder();
  const world = await startWorld({ team: { workspace } });
  const create = () => refusal(world.call("graph_create", { name: "G", tasks: [change("a")] }));
  expect((await create()).message).toContain("not a git repository");
  git(workspace, "init", "-q");
  expect((await create()).message).toContain("no commit");
  expect((await refusal(world.call("team_member_add", { name: "ann", worktree: true }))).message).toContain(
    "no commit",
  );
});
