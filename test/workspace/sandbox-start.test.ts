import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commandWorld } from "../support/commands.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { folder, read } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { slowProgram } from "../support/slow-program.ts";

/** A home with a login in it, which goes after the sandbox of this call has been planned and before it is made. */
function loginThatGoesAt(call) {
  const { PATH, stops } = slowProgram("bwrap", call);
  const HOME = folder({ ".claude.json": "{}" });
  async function remove() {
    await stops[0].reached();
    rmSync(join(HOME, ".claude.json"));
    await stops[0].release();
  }
  return { env: { PATH, HOME }, remove };
}

sandboxTest("a command runs, once, though a login changed as the sandbox was hiding it", async () => {
  const { env, remove } = loginThatGoesAt("runs.txt");
  const world = await commandWorld({}, env);

  const [results] = await Promise.all([world.does("echo once >> runs.txt"), remove()]);

  expect(results).toEqual(["Exit code 0."]);
  expect(read(world.workspace, "runs.txt")).toBe("once\n");
});

sandboxTest("a task is merged though a login changed as the sandbox of the host's git was hiding it", async () => {
  const { env, remove } = loginThatGoesAt("troupe merge");
  const world = await workshop({}, undefined, env);
  const graph = await runGraph(world, [change("a", "ann")]);

  await Promise.all([handIn(world.ann, await graph.attempt("a"), { "a.txt": "a" }), remove()]);

  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toContain("a.txt");
});

sandboxTest("a command that only prints what a failed sandbox would is not run again", async () => {
  const world = await commandWorld();
  const complaint = "bwrap: Can't create file /tmp: Read-only file system";

  const results = await world.does(`echo once >> runs.txt; echo "${complaint}" >&2; exit 1`);

  expect(results).toEqual([expect.stringContaining(`Exit code 1.\n${complaint}`)]);
  expect(read(world.workspace, "runs.txt")).toBe("once\n");
});
