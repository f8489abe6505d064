import { randomInt } from "node:crypto";
import { expect, vi } from "vitest";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, git, repository, test } from "../support/places.ts";
import { isRunning } from "../support/processes.ts";

/** Whether another team, on another repository, can take a graph all the way. */
async function otherTeamLands(world) {
  const [project_id, workspace] = ["other", repository()];
  await world.call("team_create", { name: project_id, workspace, auto_review: false });
  const cy = await world.seat("cy", { project_id });
  const graph = await runGraph({ ...world, call: (name, input) => world.call(name, { project_id, ...input }) }, [
    change("a", "cy"),
  ]);
  await handIn(cy, await graph.attempt("a"), { "a.txt": "a" });
  await graph.reaches("completed");
  commit(workspace, { "mine.txt": "" });
  return (await world.call("graph_land", { project_id, graph_id: graph.graph_id })).landedBranch === "main";
}

const stall = () => `sleep ${randomInt(1e6, 1e7)}`;

async function stalledFilter() {
  const [world, sleep] = [await workshop({}, { ".gitattributes": "*.txt filter=slow\n", "a.txt": "a" }), stall()];
  git(world.workspace, "config", "filter.slow.smudge", sleep);
  const graph = await runGraph(world, [change("a", "ann")]);
  await vi.waitUntil(() => isRunning(sleep), 20_000);
  return { world, graph, hasEnded: () => vi.waitUntil(async () => !(await isRunning(sleep)), 20_000) };
}

test("a stalled filter holds up no other team, and a cancel ends it", async () => {
  const { world, graph, hasEnded } = await stalledFilter();
  expect(await otherTeamLands(world)).toBe(true);
  await world.call("graph_cancel", { graph_id: graph.graph_id });
  await hasEnded();
});

test("a stalled filter ends at its deadline, and the operator is told the likely cause", async () => {
  const { world, hasEnded } = await stalledFilter();
  world.clock.advance("10m");
  expect((await world.approval("escalation")).summary).toMatch(/ran past 10 minutes.*filter/);
  await hasEnded();
});

test("one team's landing check holds up no other's landing, and ends when its caller leaves", async () => {
  const sleep = stall();
  const world = await workshop({ check: `test ! -f mine.txt || ${sleep}` });
  const graph = await world.finished({ "a.txt": "" });
  commit(world.workspace, { "mine.txt": "" });
  const caller = new AbortController();
  world.call("graph_land", { graph_id: graph.graph_id }, caller.signal).catch(() => {});
  await vi.waitUntil(() => isRunning(sleep), 20_000);
  expect(await otherTeamLands(world)).toBe(true);
  caller.abort();
  await vi.waitUntil(async () => !(await isRunning(sleep)), 20_000);
});

test("a very large file is merged, and summarised for the reviewer", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann", { reviewer: "bob" })]);
  const files = { "data.csv": Buffer.alloc(105_000_000, "one,two,three\n"), "small.txt": "small\n" };
  await handIn(world.ann, await graph.attempt("a"), files);
  expect((await world.message("Review ann's work")).text).toMatch(
    /Too large to show: .* 105,000,000 bytes after.*\+small/s,
  );
  await world.bob("task_submit", { summary: "Fine.", outcome: "approve" });
  await graph.reaches("completed");
  expect(git(world.workspace, "cat-file", "-s", `${graph.branch}:data.csv`)).toBe("105000000");
});
