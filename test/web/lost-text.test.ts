import { expect } from "vitest";
import { TEAM } from "../support/api.ts";
import { atBothWidths, browserTest, openApp } from "../support/browser.ts";
import { folder } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

const eightLines = (word) => Array.from({ length: 8 }, (_, index) => `${word} line ${index}`).join("\n");

atBothWidths(
  "two edits of one field are both shown beside the button, which saves neither until one is chosen",
  async (screen) => {
    const world = await startWorld();
    const { id: task_id } = await world.call("task_create", { subject: "Draft", description: eightLines("Old") });
    const page = await openApp(world, `tasks?task=${task_id}`, screen);
    await page.write("Description", eightLines("Mine"));
    await world.call("task_update", {
      task_id,
      expected_revision: 1,
      action: "edit",
      subject: "Renamed",
      description: eightLines("Their"),
    });
    const conflict = page.region("Conflict in Description");
    await conflict.hasInView("Their line 0");
    await conflict.hasInView("Mine line 0");
    await page.hasInView("Choose a version first");
    await page.field("Description").press("Control+Enter");
    await page.hit("Keep mine");
    expect(await world.call("task_get", { task_id })).toMatchObject({ revision: 2 });
    await page.hit("Save");
    await page.loses("Edit task");
    expect(await world.call("task_get", { task_id })).toMatchObject({
      subject: "Renamed",
      description: eightLines("Mine"),
    });
  },
);

browserTest("a save that loses a race unseen asks for a review only once the reload has worked", async () => {
  const world = await startWorld();
  const { id: task_id } = await world.call("task_create", { subject: "Draft" });
  const page = await openApp(world, `tasks?task=${task_id}`);
  await page.write("Description", "Typed here");
  await page.route("**/task_get", (route) => route.abort());
  await world.call("task_update", { task_id, expected_revision: 1, action: "edit", subject: "Renamed" });
  await page.hit("Save");
  await page.dialog.sees("reloading it failed");
  expect(await page.getByText("Review it").count()).toBe(0);
  await page.unroute("**/task_get");
  await page.dialog.hit("Reload");
  await page.dialog.sees("Review it");
  await page.hit("Save");
  await page.loses("Edit task");
  expect(await world.call("task_get", { task_id })).toMatchObject({ subject: "Renamed", description: "Typed here" });
});

atBothWidths("settings, a profile and a work session send only what was changed, with its revision", async (screen) => {
  const world = await startWorld();
  await world.call("session_start", { session_id: "one", focus_area: "Orders" });
  const page = await openApp(world, "settings", screen);
  const sent = async (operation) =>
    (await Promise.all([page.waitForRequest(`**/${operation}`), page.hit("Save")]))[0].postDataJSON();

  await page.write("Check command", "make test");
  const { id, revision } = await world.call("team_update", { permission: "auto", breaker: 7 });
  await expect.poll(() => page.field("Permission").inputValue()).toBe("auto");
  expect(await sent("team_update")).toEqual({ project_id: id, expected_revision: revision, check: "make test" });
  await page.sees("No changes yet");

  await page.go("/settings?tab=profiles");
  await page.hit("Edit Backend");
  await page.write("Persona", "Be brief.");
  expect(await sent("profile_update")).toEqual({ name: "Backend", expected_revision: 1, persona: "Be brief." });
  await page.loses("Allowed commands");

  await page.go("memories?tab=sessions");
  await page.hit("Update");
  await page.write("Summary", "Half done.");
  expect(await sent("session_update")).toEqual({
    project_id: id,
    session_id: "one",
    expected_revision: 1,
    summary: "Half done.",
  });
});

atBothWidths(
  "a graph takes typing after Add task, outlasts leaving, and can be saved after a lost race",
  async (screen) => {
    const world = await startWorld();
    const { id: graph_id } = await world.call("graph_create", {
      name: "Orders",
      tasks: [{ key: "a", subject: "Schema" }],
    });
    const page = await openApp(world, `graphs/${graph_id}/edit`, screen);
    await page.hit("Add task");
    await page.keyboard.type("Migrate the db");
    await page.getByRole("navigation", { name: "Breadcrumb" }).getByText("Graphs").click();
    await page.sees("Your draft is kept");
    await world.call("graph_update", { graph_id, name: "Orders", tasks: [{ key: "a", subject: "Tables" }] });
    await page.goBack();
    await page.region("Conflict in The plan").hasInView("Tables");
    await page.hit("Keep mine");
    await page.hit("Save draft");
    await page.control("Start").waitFor();
    expect((await world.call("graph_get", { graph_id })).tasks.map(({ subject }) => subject)).toEqual([
      "Schema",
      "Migrate the db",
    ]);
  },
);

atBothWidths("Escape, a change of tab and a reload keep what was typed, until it is discarded", async (screen) => {
  const world = await startWorld();
  const page = await openApp(world, "tasks?task=new", screen);
  await page.write("Subject", "Half a task");
  await page.keyboard.press("Escape");
  await page.sees("Your draft is kept");
  await page.go("memories");
  await page.hit("New decision");
  await page.write("Title", "Half a decision");
  await page.keyboard.press("Escape");
  await page.hit("New decision");
  expect(await page.field("Title").inputValue()).toBe("Half a decision");
  await page.go("settings");
  await page.write("Setup command", "npm ci");
  await page.hit("Budgets");
  await page.hit("General");
  await page.sees("Unsaved");
  expect(await page.field("Setup command").inputValue()).toBe("npm ci");
  await page.go("tasks?task=new");
  expect(await page.field("Subject").inputValue()).toBe("Half a task");
  await page.hit("Discard draft");
  expect(await page.field("Subject").inputValue()).toBe("");
});

atBothWidths("a charter's draft is marked, and is not saved over a new role's", async (screen) => {
  const world = await startWorld();
  await world.call("team_member_add", { name: "ann", role_id: "tester" });
  const page = await openApp(world, "team?agent=ann&tab=charter", screen);
  await page.write("Charter content", "My own words.");
  await world.call("team_member_rerole", { member_name: "ann", role_id: "editor" });
  await page.reload();
  await page.sees("Unsaved");
  await page.hasInView("Choose a version first");
  await page.hit("Discard changes");
  expect(await page.field("Charter content").inputValue()).toContain("# ann, Editor");
});

atBothWidths("a post's draft keeps its recipient and topic, and does not go to one who has left", async (screen) => {
  const world = await startWorld();
  for (const name of ["ann", "bob"]) await world.seat(name);
  const page = await openApp(world, "", screen);
  await page.choose("Recipient", "ann");
  await page.write("Topic", "pay");
  await page.write(`Post to ${TEAM}`, "For your eyes");
  await page.reload();
  expect([await page.field("Recipient").inputValue(), await page.field("Topic").inputValue()]).toEqual(["ann", "pay"]);
  await world.call("team_member_retire", { member_name: "ann" });
  await page.hasInView("ann has left");
  await page.choose("Recipient", "bob");
  await page.hit("Post");
  expect(await world.message("For your eyes")).toMatchObject({ to: "bob", topic: "pay" });
});

atBothWidths("many legacy records are approved in one change, which says that they reach no prompt", async (screen) => {
  const history = `## Learnings\n${Array.from({ length: 92 }, (_, index) => `- Lesson ${index}\n`).join("")}`;
  const world = await startWorld({ team: { workspace: folder({ ".squad/agents/lyra/history.md": history }) } });
  await world.call("squad_import");
  const page = await openApp(world, "memories/import?tab=memories", screen);
  const changes = [];
  page.on("request", (request) => /_(approve|review)$/.test(request.url()) && changes.push(request.url()));
  await page.tick("Select all 92");
  await page.hit("Approve");
  await page.hasInView("92 of them are in no prompt");
  expect([changes.length, (await world.call("memory_list", { trust_state: "legacy" })).items]).toEqual([1, []]);
});
