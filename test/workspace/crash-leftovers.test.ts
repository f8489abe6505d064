import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { mortalHost } from "../support/built.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { git, read, repository, test, write } from "../support/places.ts";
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
  git(world.workspace, "branch", "release");
  const lock = lockBranch(world.workspace, "release", 3600);
  write(world.workspace, { ".git/index.lock": "" });

  expect((await refusal(world.land(graph, { into: "release" }))).message).toContain("release.lock");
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
  const files = { "shared.txt": "changed", "new/first.txt": "1", "new/second.txt": "2" };
  const graph = await world.finished(files);
  write(world.workspace, { "shared.txt": "changed", "new/first.txt": "1" });

  await world.land(graph);

  expect(git(world.workspace, "status", "--porcelain")).toBe("");
  expect(read(world.workspace, "new/second.txt")).toBe("2");
});

test("a file on disk that is as the landing wants it does not cost the user what they had staged for it", async () => {
  const world = await workshop();
  const graph = await world.finished({ "shared.txt": "changed" });
  write(world.workspace, { "shared.txt": "staged" });
  git(world.workspace, "add", "shared.txt");
  write(world.workspace, { "shared.txt": "changed" });

  expect((await refusal(world.land(graph))).message).toContain("shared.txt");
  expect(git(world.workspace, "show", ":shared.txt")).toBe("staged");
});
