import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { atBothWidths, browserTest, openApp } from "../support/browser.ts";
import { change, runGraph } from "../support/graphs.ts";
import { messySquad } from "../support/messy-squad.ts";
import { folder, repository } from "../support/places.ts";
import { use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

atBothWidths("a graph's page approves what it waits on, and Usage says that the team is parked", async (screen) => {
  const usage = { input: 12_345, cached: 2001, output: 678 };
  const world = await startWorld({
    team: { workspace: repository(), permission: "edits" },
    script: { ann: [{ ...use("run_command", { command: "echo hi" }), usage }] },
  });
  const { graph_id } = await runGraph(world, [change("a", "ann")]);
  const page = await openApp(world, `graphs/${graph_id}`, screen);
  await page.region("Waiting for you").sees("echo hi");
  await world.call("budget_set", { tokens: 1000 });
  await page.hit("Approve");
  await world.approval("budget");
  await page.go("usage");
  await page.region("Waiting for you").sees("Team web-app is parked");
  expect(await page.getByRole("row", { name: /^ann/ }).innerText()).toMatch(/12,345\s+2,001\s+678/);
});

atBothWidths("a schedule is made from a day and a time, with a preview", async (screen) => {
  const world = await startWorld();
  const page = await openApp(world, "/scheduler", { ...screen, timezoneId: "Europe/Paris" });
  await page.hit("New schedule");
  await page.write("Text", "Plan the week");
  await page.choose("Repeats", "interval");
  await page.write("Every", "15");
  await page.choose("Unit", "m");
  await page.sees("Every 15 minutes");
  await page.choose("Repeats", "weekly");
  await page.choose("Day", { label: "Friday" });
  await page.write("Time", "16:30");
  await page.dialog.sees(/^Next: Fri, Jan 18, 4:30/);
  await page.hit("Create schedule");
  await page.loses("Job type");
  await page.sees("Every Friday at 16:30");
  expect((await world.call("schedule_list")).items).toMatchObject([
    { when: "cron:30 16 * * 5", timezone: "Europe/Paris" },
  ]);
});

atBothWidths("an import shows its charters, and the first export replaces files in one step", async (screen) => {
  const workspace = folder(messySquad);
  const world = await startWorld({ team: { workspace } });
  const page = await openApp(world, "memories/import", screen);
  await page.hit("Preview");
  await page.getByText("The charter of Vega").click();
  const [{ content }] = (await world.call("squad_import", { dry_run: true })).charters;
  await page.sees(content.split("\n").findLast((line) => /^\w/.test(line)));
  await page.hit("Adopt");
  await page.sees("Adopted.");
  await page.hit("Export");
  await page.hit("Replace…");
  await page.tick(".squad/decisions.md");
  await page.hit("Replace");
  await page.sees(/^Replaced \d+ files/);
  await page.sees(/edited them: \.squad\/decisions\.md\.$/);
  expect(readFileSync(join(workspace, ".squad/decisions.md"), "utf8")).toBe(String(messySquad[".squad/decisions.md"]));
});

atBothWidths("a skill is read and removed, a memory erased, MCP servers set and a token copied", async (screen) => {
  const world = await startWorld();
  await world.seat("ann");
  await world.call("skill_add", { content: "---\nname: deploy\ndescription: Ship it\n---\nTag, then push." });
  await world.call("memory_record", { agent_name: "ann", type: "learning", content: "The password is hunter2" });
  await world.call("profile_update", {
    name: "Docs",
    mcp_servers: { old: { command: "old" }, kept: { command: "kept" } },
  });
  const page = await openApp(world, "team?agent=ann&tab=capabilities", {
    ...screen,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.hit("Read deploy");
  await page.sees("Tag, then push.");
  await page.hit("Remove from the team");
  await page.dialog.hit("Remove");
  await page.sees("The team has no other skills.");

  await page.go("memories?tab=memory");
  await page.hit("Erase");
  await page.hit("Erase for good");
  await page.sees("No agent memory recorded yet");

  await page.go("/settings?tab=profiles");
  await page.hit("MCP servers of Docs");
  await page.write("Servers to add", "{ nope");
  await page.hit("Add servers");
  await page.hasInView(/^This is not valid JSON/);
  await page.write("Servers to add", '{ "servers": { "docs": { "url": "http://127.0.0.1:1/mcp" } } } // pasted');
  await page.hit("Add servers");
  await page.control("Remove docs").waitFor();
  await page.hit("Remove old");
  await page.dialog.hit("Remove");
  await page.control("Remove old").waitFor({ state: "detached" });
  await expect
    .poll(async () => (await world.call("profile_get", { name: "Docs" })).mcpServers)
    .toEqual(["kept", "docs"]);

  await page.go("/settings?tab=tokens");
  await page.hit("New token");
  await page.hit("Create token");
  await page.hit("Copy");
  await page.sees("Copied");
  expect(await world.caller(await page.evaluate(() => navigator.clipboard.readText()))("caller_get")).toMatchObject({
    role: "viewer",
  });
});

atBothWidths("a host with no key says how to add one", async (screen) => {
  const world = await startWorld({
    team: null,
    env: (model) => Object.fromEntries(Object.keys(model.env).map((name) => [name, undefined])),
  });
  await (await openApp(world, "/", screen)).hasInView("export ANTHROPIC_API_KEY=");
});

browserTest("four parallel tasks are drawn whole on a laptop, and no word breaks in a table on a phone", async () => {
  const world = await startWorld();
  const tasks = ["a", "b", "c", "d"].map((key) => ({ key, subject: `Task ${key}` }));
  const { id } = await world.call("graph_create", { name: "Wide", tasks });
  await world.post(`| ${"Heading | ".repeat(6)}\n|${" - |".repeat(6)}\n| ${"authentication | ".repeat(6)}`);
  const page = await openApp(world);
  for (const path of [`graphs/${id}`, `graphs/${id}/edit`]) {
    await page.go(path);
    const drawing = page.getByRole("region", { name: "Drawing" });
    await expect.poll(() => drawing.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  }
  await page.setViewportSize({ width: 390, height: 800 });
  await page.go("");
  expect((await page.getByRole("cell").first().boundingBox()).height).toBeLessThan(40);
});
