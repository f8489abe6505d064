import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { folder, read, test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

const skill = (name, body) => `---\r\nname: ${name}\r\ndescription: Ship it\r\n---\r\n${body}`;

test("a skill that is added by hand replaces its namesake, keeps its members, and is not undone by a scan", async () => {
  const workspace = folder({ "skills/deploy/SKILL.md": skill("deploy", "From the file.") });
  const world = await startWorld({ team: { workspace }, script: { ann: [] } });
  await world.call("skill_scan");
  await world.call("skill_assign", { name: "deploy", member_name: "ann" });

  expect(await world.call("skill_add", { content: skill("Deploy", "By hand.") })).toMatchObject({
    path: null,
    members: ["ann"],
  });
  expect((await world.call("skill_scan")).skipped).toMatchObject([
    { reason: expect.stringContaining("added by hand") },
  ]);
  expect((await world.call("skill_get", { name: "deploy" })).body).toBe("By hand.");
  expect((await refusal(world.call("skill_add", { content: "No front matter." }))).message).toContain(
    "name: is required",
  );
});

test("a removed skill leaves its member's prompt, and its file stays", async () => {
  const workspace = folder({ "skills/deploy/SKILL.md": skill("deploy", "From the file.") });
  const world = await startWorld({ team: { workspace }, script: { ann: ["", ""] } });
  await world.call("skill_scan");
  await world.call("skill_assign", { name: "deploy", member_name: "ann" });
  await world.post("One");
  await world.turn("ann");
  await world.call("skill_remove", { name: "DEPLOY" });
  await world.post("Two");
  await world.turn("ann", 2);

  expect(world.model.requests.map(({ system }) => system.includes("Ship it"))).toEqual([true, false]);
  expect((await world.call("skill_list")).items).toEqual([]);
  expect(read(workspace, "skills/deploy/SKILL.md")).toContain("From the file.");
  expect((await world.call("skill_scan")).found).toMatchObject([{ members: [] }]);
});
