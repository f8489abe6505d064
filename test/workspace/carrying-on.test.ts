import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { commandWorld } from "../support/commands.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { git, read, test, write } from "../support/places.ts";
import { pause, use } from "../support/scripted-model.ts";

const submit = use("task_submit", { summary: "Done." });

async function stoppedMidTask() {
  const world = await commandWorld();
  const never = pause();
  world.model.script({ ann: [use("write_file", { path: "half.txt", content: "half" }), never] });
  const graph = await runGraph(world, [change("a", "ann")]);
  await never.reached;
  const { worktree } = await graph.attempt("a");
  await world.restart();
  world.model.script({ ann: [submit] });
  return { world, graph, worktree, item: await world.approval("stalled") };
}

test('after a restart, "carry on" goes on in the same folder, with the work kept', async () => {
  const { world, graph, worktree, item } = await stoppedMidTask();
  await world.call("question_answer", { id: item.id, text: "Carry on" });
  const [{ attempts }] = (await graph.reaches("completed")).tasks;
  expect(attempts.map((attempt) => attempt.worktree)).toEqual([worktree, worktree]);
  expect(git(world.workspace, "show", `${graph.branch}:half.txt`)).toBe("half");
  expect(world.model.requestsOf("ann")[2].latest).toMatch(/Do a.*Your folder is as you left it.*Carry on/s);
});

test("starting afresh is a choice of its own: the member is told, and the old folder is kept", async () => {
  const { world, graph, worktree } = await stoppedMidTask();
  await graph.resolve("a", "restart");
  await graph.reaches("completed");
  const { history } = world.model.requestsOf("ann")[2];
  expect(history).toContain("none of the earlier attempt's changes");
  expect(history).not.toContain("half.txt");
  expect(read(worktree, "half.txt")).toBe("half");
  expect((await graph.evidence("a")).map(({ text }) => text)).toContainEqual(
    expect.stringContaining(`kept in ${worktree}`),
  );
});

test("a task that was stopped by hand keeps its work when it is tried again", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann")]);
  write((await graph.attempt("a")).worktree, { "half.txt": "half" });
  await graph.resolve("a", "fail");
  await graph.resolve("a", "retry");
  await handIn(world.ann, await graph.attempt("a", 2), {});
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toContain("half.txt");
});

async function checkUnderWay(check) {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann", { check, max_attempts: 1 })]);
  const attempt = await graph.attempt("a");
  await handIn(world.ann, attempt, { "a.txt": "" });
  await vi.waitUntil(() => existsSync(join(attempt.worktree, "started")), 20_000);
  return { world, graph, wake: () => write(attempt.worktree, { awake: "" }) };
}

const UNTIL_AWAKE =
  'case "$PWD" in *--a-*) ;; *) exit 0;; esac; touch started; until [ -e awake ]; do sleep 0.05; done';

test("a laptop's sleep does not use up a check's time", async () => {
  const { world, graph, wake } = await checkUnderWay(UNTIL_AWAKE);
  world.clock.advance("9m");
  world.clock.sleep("8h");
  wake();
  await graph.attempt("a", 1, "completed");
});

test("a check has only the rest of its time after a sleep", async () => {
  const { world } = await checkUnderWay(UNTIL_AWAKE);
  world.clock.advance("9m");
  world.clock.sleep("8h");
  world.clock.advance("1m");
  expect((await world.approval("escalation")).summary).toContain("ran past 10 minutes");
});

test("a check that fails across a sleep is run again, and costs no attempt", async () => {
  const { world, graph, wake } = await checkUnderWay(`test -e awake && exit 0; ${UNTIL_AWAKE}; exit 1`);
  world.clock.sleep("8h");
  wake();
  await graph.attempt("a", 1, "completed");
});

test("a laptop's sleep does not use up a turn's time", async () => {
  const world = await commandWorld();
  const thinking = pause();
  await world.start(thinking);
  await thinking.reached;
  world.clock.sleep("8h");
  thinking.release(use("team_status"));
  expect(await world.turn("ann")).toMatchObject({ status: "completed" });
});
