import { expect } from "vitest";
import { browserTest, openApp, seriousFindings } from "../support/browser.ts";
import { git, repository } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

const activeRoles = async (world) =>
  (await world.call("team_get")).members
    .filter((it) => !it.isSystem && it.status === "active")
    .map((it) => it.roleId)
    .sort();

browserTest("the wizard casts a first team, says what is missing, and loses nothing on the way back", async () => {
  const world = await startWorld();
  world.model.script({
    caster: [
      JSON.stringify({
        roles: [{ id: "tester", reason: "It must work." }, { id: "editor" }],
        rationale: "Two will do.",
      }),
    ],
  });
  const page = await openApp(world, "team");
  await page.sees("No team yet");
  await page.hit("Cast team");
  await page.sees("Describe a goal first");
  await page.hit("Analyze");
  await page.sees("needs a workspace first");
  await page.hit("Formulate");
  await page.write("Goal", "A tested book");
  await page.getByText("Universe").first().click();
  await page.choose("Universe", "plain");
  await page.hit("Formulate →");
  await page.region("Why this team").sees("Two will do.");
  await page.item("tester").hit("View charter");
  await page.sees("Done means");
  expect(await seriousFindings(page)).toEqual([]);
  await page.item("editor").hit("Remove");
  await page.loses("Makes a draft clear");

  await page.hit("Back");
  expect(await page.field("Goal").inputValue()).toBe("A tested book");
  await page.hit("Formulate →");
  await page.hit("Continue");
  await page.sees("1 member will be created");
  expect(await seriousFindings(page)).toEqual([]);
  expect(await activeRoles(world)).toEqual([]);
  await page.choose("Permission", "edits");
  await page.hit("Cast team");
  await page.sees("System agent");
  expect((await world.call("team_get")).members[0]).toMatchObject({ name: "tester", permission: "edits" });
});

browserTest(
  "with a team present it asks for Augment or Recast and shows who would retire, and an empty proposal goes no further",
  async () => {
    const world = await startWorld({ team: { workspace: repository({ "main.tf": "" }) }, env: { TROUPE_MODEL: "" } });
    await world.call("team_cast", { role_ids: ["editor", "tester"], universe: "plain", confirm: true });
    const page = await openApp(world, "team/cast");
    await page.hit("Analyze");
    await page.choose("Members to add", "1");
    await page.hit("Analyze →");
    await page.sees("without a model");
    await page.item("cloud-engineer").hit("Remove");
    await page.sees("needs at least one member");

    await page.goBack();
    await page.hit("Template");
    await page.sees("Choose a template or at least one role");
    await page.tick(/^Research/);
    await page.tick("Fact Checker");
    await page.hit("Review");
    await page.sees("Choose Augment or Recast");
    await page.sees("This retires tester.");
    await page.tick("Recast — replace the existing team");
    await page.item("editor").sees("Stays");
    await page.hit("Continue");
    await page.sees("The existing team will be replaced.");
    await page.hit("Cast team");
    await page.control("Retired 1").waitFor();
    expect(await activeRoles(world)).toEqual(["editor", "researcher"]);
  },
);

browserTest(
  "an agent is added, rechartered through a race, taught, re-roled and retired, and system agents are read-only",
  async () => {
    const workspace = repository({ "skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ship it\n---\nGo." });
    const world = await startWorld({ team: { workspace, universes: "plain" } });
    const page = await openApp(world, "team");
    await page.hit("Add member");
    await page.choose("Role", "tester");
    await page.sees("Finds out how the product breaks");
    await page.hit("Cast member");
    await page.getByRole("link", { name: /^tester/ }).click();
    await page.hit("Charter");
    await page.write("Charter content", "Mine.");
    await world.call("team_member_update", { member_name: "tester", charter: "Theirs." });
    await page.region("Conflict in Charter content").sees("Theirs.");
    await page.hit("Keep mine");
    await page.hit("Save charter");
    await page.sees("No changes yet");
    expect((await world.call("team_member_get_charter", { member_name: "tester" })).content).toBe("Mine.");

    await page.hit("Capabilities");
    await page.sees("No skills assigned");
    await page.hit("Scan workspace");
    await page.hit("Assign deploy");
    await page.region("Assigned skills").sees("Ship it");
    await page.hit("Overview");
    await page.hit("Re-role");
    await page.choose("New role", "editor");
    await page.write("Custom role title (optional)", "Chief");
    await page.dialog.hit("Re-role");
    await page.sees("Became Chief");
    await page.hit("Remove");
    await page.sees("That cannot be undone");
    await page.dialog.hit("Remove");
    await page.sees("Left the team.");

    await page.go("team?agent=Scribe");
    await page.sees("No history yet");
    expect(await page.control("Remove").or(page.control("Re-role")).count()).toBe(0);
    await page.hit("Charter");
    await page.sees("Built-in system agent charters are read-only.");

    await page.go("team");
    await page.hit("Sync");
    await page.hit("Export");
    await page.getByText(".squad/team.md").click();
    await page.sees("+| tester | Chief");
    await page.getByRole("button", { name: /^Commit/ }).click();
    await page.sees("The files match the team and the last commit.");
    expect(git(workspace, "ls-files")).toContain("_alumni/tester/charter.md");
  },
);
