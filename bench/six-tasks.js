// A graph of six tasks on a library with real dependencies, beside one setup and seven checks that are run by hand in a fresh
// clone: one after each task's files are added, and one at the end. The scripted members answer at once, and each writes a route
// and its test. One task comes first, three then run side by side, and two follow in turn. Both sides start with empty package
// caches, and then do it all again with the caches that they have filled.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { CHECK, libraryRepository, registryVariables, routeFiles, SETUP } from "./support/library.js";
import { note, verdict } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";
import { castTeams, serve } from "./support/serving.js";
import { wireModel } from "./support/wire-model.js";

const AFTER = { a: [], b: ["a"], c: ["a"], d: ["a"], e: ["b", "c", "d"], f: ["e"] };

async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const workspace = await libraryRepository();

const byHandEnv = { PATH: process.env.PATH, HOME: scratchFolder(), CI: "1", ...registryVariables };
async function byHand() {
  const cwd = scratchFolder();
  await execa("git", ["clone", workspace, cwd]);
  const shell = (command) => execa(command, { cwd, env: byHandEnv, extendEnv: false, shell: true });
  const setup = await seconds(() => shell(SETUP));
  let checks = 0;
  for (const key of Object.keys(AFTER)) {
    for (const [path, content] of Object.entries(routeFiles(key))) writeFileSync(join(cwd, path), content);
    checks += await seconds(() => shell(CHECK));
  }
  checks += await seconds(() => shell(CHECK));
  return { setup, checks };
}

const steps = new Map();
const model = await wireModel((body) => {
  const name = body.match(/(?<=Add the route )\w+/g)?.at(-1);
  if (name && !steps.has(name)) {
    const writes = Object.entries(routeFiles(name)).map(([path, content]) => ({ path, content }));
    steps.set(name, [
      ...writes.map((input) => ({ tool: "write_file", input })),
      { tool: "task_submit", input: { summary: "Added." } },
    ]);
  }
  return steps.get(name)?.shift() ?? { content: "[no reply]" };
});
const host = await serve(freshEnvironment({ ...model, TROUPE_WORKTREES: scratchFolder() }));
const members = await castTeams(host.call, 1, 3, { permission: "auto" });
const call = (name, input) => host.call(name, { project_id: members[0].project_id, ...input });
await call("team_update", {
  workspace,
  setup: SETUP,
  setup_inputs: ["package.json", "package-lock.json"],
  check: CHECK,
  env: registryVariables,
});

async function inTroupe(name) {
  const tasks = Object.entries(AFTER).map(([key, after], index) => ({
    key,
    after,
    subject: `Add the route ${name}_${key}`,
    assignee: members[index % 3].to,
    mutates: true,
  }));
  const { id: graph_id } = await call("graph_create", { name, tasks });
  let graph = await call("graph_start", { graph_id });
  for (const end = Date.now() + 600_000; graph.status === "running" && Date.now() < end; await setTimeout(200))
    graph = await call("graph_get", { graph_id });
  if (graph.status !== "completed") throw new Error(`The graph did not complete: ${JSON.stringify(graph)}`);
}

for (const caches of ["empty", "filled"]) {
  const { setup, checks } = await byHand();
  const graph = await seconds(() => inTroupe(caches));
  note({ seconds: { graph, setup, "seven checks": checks } });
  verdict(`Six tasks, over one setup and seven checks, with ${caches} caches`, graph / (setup + checks), { atMost: 2 });
}
await host.stop();
