import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { mortalHost } from "../support/built.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, git, read, repository, test, write } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { slowProgram } from "../support/slow-program.ts";

/** Leaves a branch locked, as a git does that is killed while it moves one. Returns the lock's path. */
function lockBranch(workspace, branch, secondsAgo) {
  const lock = `.git/refs/heads/${branch}.lock`;
  const time = Date.now() / 1000 - secondsAgo;
  write(workspace, { [lock]: "" });
  utimesSync(join(workspace, lock), time, time);
  return join(workspace, lock);
}

test.each([
  ["long ago", 3600],
  ["a moment ago", 8],
])("a graph completes though a git that was killed %s has left its branches locked", async (_, secondsAgo) => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  const locks = [graph.branch, attempt.branch].map((branch) => lockBranch(world.workspace, branch, secondsAgo));

  await handIn(world.ann, attempt, { "a.txt": "a" });

  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toContain("a.txt");
  expect(locks.filter(existsSync)).toEqual([]);
});

test("the locks of the user's own git are left alone, however old", async () => {
  const world = await workshop();
  const graph = await world.finished({ "a.txt": "a" });
  git(world.workspace, "branch", "troupe-notes");
  const lock = lockBranch(world.workspace, "troupe-notes", 3600);
  write(world.workspace, { ".git/index.lock": "" });

  expect((await refusal(world.land(graph, { into: "troupe-notes" }))).message).toContain("troupe-notes.lock");
  expect((await refusal(world.land(graph))).message).toContain("Another git is at work there");
  expect([lock, join(world.workspace, ".git/index.lock")].map(existsSync)).toEqual([true, true]);
});

sandboxTest.each([
  ["before it writes the files", "--ff-only", ""],
  ["before it moves the branch", "troupe land", "A  a.txt"],
])("a landing whose host is killed %s can be done again", async (_, call, status) => {
  const { PATH, stops } = slowProgram("bwrap", call);
  const workspace = repository();
  const host = await mortalHost({}, { workspace, auto_review: false }, () => ({ PATH }));
  const ann = await host.seat("ann");
  const graph = await runGraph(host, [change("a", "ann")]);
  await handIn(ann, await graph.attempt("a"), { "a.txt": "a" });
  await graph.reaches("completed");
  const land = () => host.call("graph_land", { graph_id: graph.graph_id });

  land().catch(() => {});
  await stops[0].reached();
  await host.kill();
  expect(read(workspace, ".git/index.lock")).toContain("Held by Troupe");
  expect(git(workspace, "status", "--porcelain")).toBe(status);
  await host.start();
  await land();

  expect(git(workspace, "rev-parse", "main")).toBe(git(workspace, "rev-parse", graph.branch));
  expect(git(workspace, "status", "--porcelain")).toBe("");
  expect(existsSync(join(workspace, ".git/index.lock"))).toBe(false);
});

test("a landing that wrote only some of its files can be done again", async () => {
  const world = await workshop();
  const files = { HEAD: "", "shared.txt": "changed", "new/first.txt": "1", "new/second.txt": "2" };
  const graph = await world.finished(files);
  write(world.workspace, { HEAD: "", "shared.txt": "changed", "new/first.txt": "1" });

  await world.land(graph);

  expect(git(world.workspace, "status", "--porcelain")).toBe("");
  expect(read(world.workspace, "new/second.txt")).toBe("2");
});

test.each([
  ["the same file", "a", "a"],
  ["a file where it has a folder", "a", "a/b"],
  ["a folder where it has a file", "a/b", "a"],
])("a landing that finds its file on disk does not displace %s in the user's index", async (_, staged, incoming) => {
  const world = await workshop();
  const graph = await world.finished({ [incoming]: "incoming" });
  write(world.workspace, { [staged]: "staged" });
  git(world.workspace, "add", staged);
  rmSync(join(world.workspace, "a"), { recursive: true });
  write(world.workspace, { [incoming]: "incoming" });

  expect((await refusal(world.land(graph))).message).toContain("git merge failed");
  expect(git(world.workspace, "show", `:${staged}`)).toBe("staged");
});

test("a landing that is done again does not overwrite a change that a filter hides from git", async () => {
  const world = await workshop();
  git(world.workspace, "config", "filter.strip.clean", "sed /^OUTPUT/d");
  commit(world.workspace, { ".gitattributes": "notebook filter=strip\n", notebook: "cell\n" });
  const graph = await world.finished({ notebook: "other cell\n", "new.txt": "new" });
  write(world.workspace, { notebook: "cell\nOUTPUT of hours\n", "new.txt": "new" });

  expect((await refusal(world.land(graph))).message).toContain("notebook");
  expect(read(world.workspace, "notebook")).toBe("cell\nOUTPUT of hours\n");
});

test("a landing that cannot move the branch says that its changes are staged, and can be done again", async () => {
  const world = await workshop();
  const graph = await world.finished({ "a.txt": "a" });
  const lock = lockBranch(world.workspace, "main", 3600);

  expect((await refusal(world.land(graph))).message).toMatch(/changes are staged.*main\.lock/s);
  rmSync(lock);
  await world.land(graph);

  expect(git(world.workspace, "status", "--porcelain")).toBe("");
});
