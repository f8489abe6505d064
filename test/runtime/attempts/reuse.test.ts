import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { globbySync } from "globby";
import { expect } from "vitest";
import { change, handIn, runGraph, workshop } from "../../support/graphs.ts";
import { git, write } from "../../support/places.ts";
import { sandboxTest as test } from "../../support/sandbox.ts";

const INSTALL = "mkdir -p deps && cp lock deps/installed && chmod 755 deps/installed && ln -sf installed deps/link";
const FILES = { ".gitignore": "deps/\n*.tmp\n__pycache__/\n.env\n", lock: "1\n" };

/** Setup and the check each leave a line in the team's cache, which is the one place that outlasts a worktree. */
async function countingWorkshop({ setup = INSTALL, check = "cmp lock deps/installed", ...team } = {}) {
  const counted = (name, command) => command && `echo ${name} >> "$XDG_STATE_HOME/runs"; ${command}`;
  const settings = { setup: counted("setup", setup), check: counted("check", check), setup_inputs: "lock", ...team };
  const world = await workshop(settings, FILES);
  const cached = (glob) => globbySync(`.caches/*/${glob}`, { cwd: world.env.TROUPE_WORKTREES, absolute: true });
  return Object.assign(world, {
    cached,
    runs: () => readFileSync(cached("state/runs")[0], "utf8").trim().replaceAll("\n", " "),
  });
}

const chain = (...keys) => keys.map((key, index) => change(key, "ann", { after: keys.slice(0, index) }));

/** Hands in the first of two tasks, and waits until the second has its folder. */
async function firstOfTwo(world, files) {
  const graph = await runGraph(world, chain("a", "b"));
  await handIn(world.ann, await graph.attempt("a"), files);
  return { graph, second: await graph.attempt("b") };
}

test("a chain of tasks has one setup and a check each, and the last merge has both afresh", async () => {
  const world = await countingWorkshop();
  const graph = await runGraph(world, chain("a", "b", "c"));
  for (const key of ["a", "b", "c"]) await handIn(world.ann, await graph.attempt(key), { [key]: "" });
  await graph.reaches("completed");

  expect(world.runs()).toBe("setup check check check setup check");
  expect(world.filesOn(graph.branch)).toEqual([".gitignore", "a", "b", "c", "lock"]);
  const merges = git(world.workspace, "log", "--first-parent", "--merges", "--format=%s", graph.branch);
  expect(merges.split("\n")).toEqual(["Merge c: Do c", "Merge b: Do b", "Merge a: Do a"]);
});

test("tasks that start together share one setup, and each has files of its own", async () => {
  const world = await countingWorkshop();
  await world.seat("cy");
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob"), change("c", "cy")]);
  const [a, b, c] = [await graph.attempt("a"), await graph.attempt("b"), await graph.attempt("c")];
  expect(world.runs()).toBe("setup");
  for (const { worktree } of [a, b, c]) {
    expect(readlinkSync(join(worktree, "deps/link"))).toBe("installed");
    expect(statSync(join(worktree, "deps/installed"))).toMatchObject({ mode: 0o100755, nlink: 1 });
  }

  await handIn(world.ann, a, { a: "" });
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, b, { b: "" });
  await graph.attempt("b", 1, "completed");
  // The second merge makes a tree that nobody has checked.
  expect(world.runs()).toBe("setup check check check");
});

test("without a list of inputs, every task and every merge has its setup and check", async () => {
  const world = await countingWorkshop({ setup_inputs: null });
  await firstOfTwo(world, { a: "" });
  expect(world.runs()).toBe("setup check setup check setup");
});

test("a change to an input is installed at the merge, and the next task has that", async () => {
  const world = await countingWorkshop({ check: "test -f deps/installed" });
  const { second } = await firstOfTwo(world, { lock: "2\n" });
  expect(world.runs()).toBe("setup check setup check");
  expect(readFileSync(join(second.worktree, "deps/installed"), "utf8")).toBe("2\n");
});

test("what a member does to its installed files reaches neither the merge nor the next task", async () => {
  const world = await countingWorkshop();
  const { second } = await firstOfTwo(world, { a: "", "deps/extra": "" });
  expect(world.runs()).toBe("setup check check");
  expect(existsSync(join(second.worktree, "deps/extra"))).toBe(false);
});

test("a cache that a member's own test run left does not call for a second check", async () => {
  const world = await countingWorkshop();
  await firstOfTwo(world, { a: "", "__pycache__/a.pyc": "" });
  expect(world.runs()).toBe("setup check");
});

test("work that passes only on what an earlier check left is stopped at its merge", async () => {
  const world = await countingWorkshop({ check: "test -f snapshot.tmp || { touch snapshot.tmp; false; }" });
  const graph = await runGraph(world, chain("a", "b"));
  await handIn(world.ann, await graph.attempt("a"), { a: "" });
  await handIn(world.ann, await graph.attempt("a", 2), {});
  expect((await world.message("not once merged")).to).toBe("ann");
});

test("a list that misses an input cannot let a graph complete", async () => {
  const world = await countingWorkshop({ setup: "test ! -f breaks-setup", check: "true" });
  const graph = await runGraph(world, chain("a"));
  await handIn(world.ann, await graph.attempt("a"), { "breaks-setup": "" });
  expect((await world.message("not once merged")).text).toContain("The setup");
});

test("nor can it if the last task changes nothing", async () => {
  const world = await countingWorkshop({ setup: "test ! -f breaks-setup", check: "true" });
  const { second } = await firstOfTwo(world, { "breaks-setup": "" });
  await handIn(world.ann, second, {});
  expect((await world.message("not once merged")).text).toContain("The setup");
});

test("a stale setup costs no attempt at a merge, and is not used again", async () => {
  const world = await countingWorkshop({ setup: `${INSTALL}; cp schema deps; true`, check: "cmp schema deps/schema" });
  const { graph, second } = await firstOfTwo(world, { schema: "new", "deps/schema": "new" });
  expect(world.runs()).toBe("setup check check setup check setup");
  expect((await graph.node("a")).attempts).toHaveLength(1);
  expect(readFileSync(join(second.worktree, "deps/schema"), "utf8")).toBe("new");
});

test("work that passes only on what was built before a reviewer sent it back is stopped at its merge", async () => {
  const world = await countingWorkshop({ setup: null, check: "cp source built.tmp; test -f built.tmp" });
  const graph = await runGraph(world, [change("a", "ann", { reviewer: "bob" }), change("b", "ann", { after: ["a"] })]);
  await handIn(world.ann, await graph.attempt("a"), { source: "" });
  await graph.attempt("a", 2);
  await world.bob("task_submit", { summary: "Rename it.", outcome: "reject" });
  const again = await graph.attempt("a", 3);
  rmSync(join(again.worktree, "source"));
  await handIn(world.ann, again, { renamed: "" });
  await graph.attempt("a", 4);
  await world.bob("task_submit", { summary: "Fine.", outcome: "approve" });
  expect((await world.message("not once merged")).to).toBe("ann");
});

test("work that passes only with an empty folder is stopped at its merge", async () => {
  const world = await countingWorkshop({ setup: null, check: "test -d uploads" });
  const graph = await runGraph(world, chain("a", "b"));
  const attempt = await graph.attempt("a");
  mkdirSync(join(attempt.worktree, "uploads"));
  await handIn(world.ann, attempt, { a: "" });
  expect((await world.message("not once merged")).to).toBe("ann");
});

test("a team with no setup needs no list to be spared a second check", async () => {
  const world = await countingWorkshop({ setup: null, setup_inputs: null, check: "true" });
  await firstOfTwo(world, { a: "" });
  expect(world.runs()).toBe("check");
});

test("a new setup drops the list that was written for the old one", async () => {
  const world = await countingWorkshop();
  const { setup } = await world.call("team_get");
  expect((await world.call("team_update", { setup, breaker: 5 })).setupInputs).toEqual(["lock"]);
  expect((await world.call("team_update", { setup: "make" })).setupInputs).toEqual([]);
});

test.for([
  ["names its own folder", { setup: `${INSTALL} && pwd > deps/home` }],
  ["changes a tracked file", { setup: `echo 2 > lock && ${INSTALL}` }],
  ["makes a file that is not ignored", { setup: `${INSTALL} && touch made` }],
  ["makes an empty folder that is not ignored", { setup: `${INSTALL} && mkdir made` }],
  ["has inputs that match no file", { setup_inputs: "lcok" }],
])("a setup that %s runs for every task", async ([, team]) => {
  const world = await countingWorkshop(team);
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  await Promise.all([graph.attempt("a"), graph.attempt("b")]);
  expect(world.runs()).toBe("setup setup");
});

test("a setup runs again after a change to its command, a variable or a copied file, and if its archive is damaged", async () => {
  const world = await countingWorkshop({ copy: ".env" });
  write(world.workspace, { ".env": "A=1" });
  const { setup } = await world.call("team_get");
  const changes = [
    [() => {}, 1],
    [() => {}, 1],
    [() => world.call("team_update", { setup: `${setup} # again`, setup_inputs: "lock" }), 2],
    [() => world.call("team_update", { env: { A: "1" } }), 3],
    [() => write(world.workspace, { ".env": "A=22" }), 4],
    [() => world.cached("setups/*").map((file) => writeFileSync(file, "damaged".repeat(999))), 5],
    [() => {}, 6],
    [() => {}, 6],
  ];
  for (const [index, [make, setups]] of changes.entries()) {
    await make();
    const graph = await runGraph(world, chain("a"), `Graph ${index}`);
    const { worktree } = await graph.attempt("a");
    expect(world.runs().split(" "), `after change ${index}`).toHaveLength(setups);
    expect([".env", "deps/installed"].filter((path) => existsSync(join(worktree, path)))).toHaveLength(2);
    await world.call("graph_cancel", { graph_id: graph.graph_id });
  }
  expect(world.cached("setups/*")).toHaveLength(3);

  await world.call("team_archive");
  await world.call("team_delete");
  expect(world.cached("**")).toEqual([]);
});
