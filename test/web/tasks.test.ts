import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { browserTest, openApp } from "../support/browser.ts";
import { commandWorld } from "../support/commands.ts";
import { change, follow, handIn, runGraph, workshop } from "../support/graphs.ts";
import { repository } from "../support/places.ts";
import { pause } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

browserTest("a task is made, blocked, assigned, completed, reopened and deleted", async () => {
  const world = await startWorld();
  await world.seat("ann");
  await world.call("task_create", { subject: "First" });
  const page = await openApp(world, "tasks");
  await page.hit("New task");
  await page.write("Subject", "Second");
  await page.hit("Create task");
  await page.region("Ready").hit("Second");
  await page.dialog.tick("First");
  await page.choose("Owner", "ann");
  await page.hit("Save");
  await page.region("Blocked").item("Second").sees("ann");
  await page.item("First").hit("Complete");
  await page.region("Ready").sees("Second");
  await page.region("Completed").hit("Reopen");
  await page.region("Blocked").hit("Second");
  await page.hit("Delete");
  await page.hit("Delete task");
  await page.control("Second").waitFor({ state: "detached" });
});

browserTest("each update is pending alone, and an older answer never replaces a newer one", async () => {
  const world = await startWorld();
  for (const subject of ["Slow", "Quick"]) await world.call("task_create", { subject });
  const page = await openApp(world, "tasks");
  const update = pause();
  await page.route("**/task_update", async (route) => route.continue(await update()), { times: 1 });
  await page.item("Slow").hit("Complete");
  await update.reached;
  await page.item("Quick").hit("Complete");
  await page.region("Completed").sees("Quick");
  expect(await page.item("Slow").control("Complete").getAttribute("aria-disabled")).toBe("true");
  update.release();
  await page.region("Completed").sees("Slow");

  const stale = pause();
  await page.route("**/task_list", async (route) => {
    if (!route.request().postData().includes('"ready":true')) return route.continue();
    const response = await route.fetch();
    await page.unroute("**/task_list");
    await stale();
    await route.fulfill({ response }).catch(() => {});
  });
  await world.call("task_create", { subject: "Older" });
  await stale.reached;
  await page.item("Quick").hit("Reopen");
  await page.region("Ready").sees("Quick");
  stale.release();
  await page.region("Ready").sees("Older");
  await page.region("Ready").sees("Quick");
});

browserTest("a graph is built, edited, started, rescued after a restart, and landed", async () => {
  const workspace = repository();
  const world = await startWorld({ team: { workspace, auto_review: false } });
  const ann = await world.seat("ann");
  const page = await openApp(world, "graphs");
  await page.hit("New graph");
  await page.write("Name", "Orders");
  await page.write("Subject", "Schema");
  await page.hit("Add task");
  await page.write("Subject", "Api");
  await page.choose("Task to edit", { label: "Schema" });
  await page.region("Drawing").sees("Api");
  await page.getByRole("checkbox", { name: "Api" }).check();
  await page.hit("Save draft");
  await page.sees("make a cycle");
  await page.getByRole("checkbox", { name: "Api" }).uncheck();
  await page.hit("Save draft");
  await page.hit("Edit");
  await page.choose("Assignee", "ann");
  await page.hit("Save draft");
  await page.hit("Start");

  const graph = follow(world, (await world.call("graph_list")).items[0]);
  await handIn(ann, await graph.attempt("schema"), { "schema.sql": "create" });
  writeFileSync(join((await graph.attempt("api")).worktree, "api.ts"), "half done\n");
  await page.region("Drawing").sees("Completed");
  await world.restart({}, { samePort: true });
  await page.hit("Review");
  await page.sees("+half done");
  await page.hit("Accept");
  await page.dialog.hit("Accept");
  await page.dialog.sees("Merged as");
  await page.dialog.hit("Close");
  await page.hit("Land");
  await page.dialog.hit("Land");
  await page.sees("Landed on main");
  expect(readFileSync(join(workspace, "api.ts"), "utf8")).toBe("half done\n");
});

browserTest("a failed check's whole output can be searched, and its task restarted", async () => {
  const world = await workshop({ check: "seq -f 'line %g of the log' 9000; exit 1" });
  const graph = await runGraph(world, [change("a", "ann", { max_attempts: 1 })]);
  await handIn(world.ann, await graph.attempt("a"), { "a.txt": "" });
  const page = await openApp(world, `graphs/${graph.graph_id}`);
  await page.hit("Review");
  await page.hit("Read or search all of it");
  await page.write("Search", "LINE 4500 ");
  await page.dialog.sees("4500: line 4500 of the log");
  await page.dialog.hit("Close");
  await page.hit("Restart");
  await page.dialog.hit("Restart");
  await page.sees("It starts afresh");
});

browserTest("a team's commands are set in its settings, and an approval offers a prefix", async () => {
  const world = await commandWorld({ permission: "edits" });
  const page = await openApp(world, "settings");
  const typed = {
    "Allowed commands": "npm test *",
    Network: "packages\nlocalhost:5432",
    Variables: "A=b=c\nKEY",
    "Files to copy": ".env",
  };
  for (const [label, text] of Object.entries(typed)) await page.write(label, text);
  await page.hit("Save");
  await page.sees("Saved.");
  expect(await world.call("team_get")).toMatchObject({
    allowedCommands: ["npm test *"],
    network: ["packages", "localhost:5432"],
    env: { A: "b=c", KEY: null },
    copy: [".env"],
  });

  await world.start("git status -s", "git status -b");
  await page.go("/approvals");
  await page.hit("Always allow git status *");
  expect(await world.results()).toHaveLength(2);
});

browserTest("settings make a profile, a price and a token", async () => {
  const world = await startWorld();
  const page = await openApp(world, "/settings");
  await page.hit("Set a price");
  for (const [label, text] of Object.entries({ Model: "ollama/small", Input: "1", Output: "2" }))
    await page.write(label, text);
  await page.hit("Save");
  await page.sees("$1.00 in, $2.00 out");
  await page.hit("Profiles");
  await page.hit("New profile");
  await page.write("Name", "Careful");
  await page.write("Allowed commands", "npm test\nnpm run lint");
  await page.hit("Save");
  await page.control("Edit Careful").waitFor();
  expect((await world.call("profile_get", { name: "Careful" })).allowedCommands).toEqual(["npm test", "npm run lint"]);
  await page.hit("Tokens");
  await page.hit("New token");
  await page.hit("Create token");
  expect(await world.caller(await page.field("Your new token").inputValue())("caller_get")).toMatchObject({
    role: "viewer",
  });
});
