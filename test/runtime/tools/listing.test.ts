import { expect } from "vitest";
import { commandWorld } from "../../support/commands.ts";
import { approves, builds } from "../../support/goals.ts";
import { change, runGraph } from "../../support/graphs.ts";
import { folder, repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

test("a tool that is not listed is described, reached through more_tools, and still runs by its name", async () => {
  const world = await commandWorld();
  const byName = { calls: [{ tool: "remember", input: { text: "Tea is at four." }, byName: true }] };
  await world.does(
    use("more_tools"),
    use("more_tools", { tool: "recall" }),
    byName,
    use("recall", { query: "tea" }),
    use("recall"),
  );
  const [first, all, described, , found, wrong] = world.model.requests;
  expect(all.latest).toContain('"recall":"Search your private notes."');
  expect(first.listed).not.toContain("recall");
  expect(described.latest).toContain('"query"');
  expect(found.latest).toContain("Tea is at four.");
  expect(wrong.latest).toMatch(/^query: .*"schema"/s);
  expect(wrong.listed).toEqual(first.listed);
  const { steps } = await world.turn("ann");
  expect(steps.flatMap(({ tool }) => tool ?? [])).toEqual(["more_tools", "more_tools", "remember", "recall", "recall"]);
});

test("each seat is shown its own tools, and is told only what is true of it", async () => {
  const world = await startWorld({
    env: { PATH: `${folder()}:/usr/bin:/bin`, TROUPE_CLAUDE_BIN: "absent", TROUPE_CODEX_BIN: "absent" },
    team: { workspace: repository({ "src/a.txt": "" }), permission: "edits", auto_review: false, check: "true" },
    script: { ann: builds({ "b.txt": "one\ntwo\n" }), bob: approves() },
  });
  const graph = await runGraph(world, [change("a", "ann", { reviewer: "bob" })]);
  await graph.reaches("completed");
  const [[worker], [reviewer]] = ["ann", "bob"].map(world.model.requestsOf);

  expect(worker.listed).toEqual(expect.arrayContaining(["task_submit", "edit_file", "move_file", "delete_file"]));
  expect(worker.tools).not.toContain("delegate_coding");
  expect(worker.system).toContain("a git worktree to yourself");
  expect(worker.latest).toMatch(
    /^It is 2030-01-15 \d\d:\d\d UTC.*"branch":"troupe\/.*"topLevel":"src\/".*check.*true/s,
  );

  expect(reviewer.tools.filter((name) => /write|edit|move|delete/.test(name))).toEqual([]);
  expect(reviewer.system).toContain("You are in the author's worktree.");
  expect(reviewer.latest).toMatch(/^ +\+one\n +\+two$/m);
  for (const { system } of [worker, reviewer]) expect(system).not.toMatch(/share your workspace|2030/);
});

test("more_tools reaches a listed tool too", async () => {
  const world = await commandWorld({ workspace: repository({ "a.txt": "Its text" }) });
  expect(await world.does(use("more_tools", { tool: "read_file", arguments_json: '{"path":"a.txt"}' }))).toEqual([
    "Its text",
  ]);
});
