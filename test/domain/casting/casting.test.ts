import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { OWNER_TOKEN, refusal, TEAM } from "../../support/api.ts";
import { framed } from "../../support/knowledge.ts";
import { mcpOverHttp } from "../../support/mcp.ts";
import { folder, repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const rolesOf = ({ members }) => members.filter((it) => !it.isSystem && it.status !== "retired").map((it) => it.roleId);
const advice = (...ids) =>
  JSON.stringify({ roles: ids.map((id) => ({ id, reason: `For ${id}.` })), rationale: "Small." });

test("a proposal changes nothing, and confirming it makes a team that works under its charters", async () => {
  const world = await startWorld();
  const proposal = await world.call("team_cast", { scenario_id: "web-app", universe: "Stars" });
  expect(await world.call("team_get")).toMatchObject({ members: [], universe: null });
  expect((await world.call("team_cast", { scenario_id: "web-app", universe: "stars" })).members).toEqual(
    proposal.members,
  );

  const confirming = { confirm_proposal_id: proposal.proposalId, permission: "edits" };
  const team = await world.call("team_cast", confirming);
  expect(team.universe).toBe("stars");
  expect(team.members.map((it) => it.permission)).toEqual(["edits", "edits", "edits", "edits", "safe", "safe"]);
  expect(await world.call("session_current")).not.toBeNull();
  expect((await refusal(world.call("team_cast", confirming))).message).toContain("already been confirmed");

  const { name, charter } = proposal.members[1];
  world.model.script({ [name]: ["Here"] });
  await world.post("Who is there?", { to: name });
  await world.message("Here");
  expect(world.model.requests[0].system).toContain(charter);
  expect(world.model.requests[0].latest).toContain("as its Frontend Engineer");
});

test("over MCP a model chooses among catalog roles, and is paid for like any turn", async () => {
  const world = await startWorld();
  const mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  world.model.script({
    caster: [`Sure!\n\`\`\`json\n${advice("tester", "wizard", "Data Analyst", "tester")}\n\`\`\``],
  });
  const proposal = await mcp("team_cast", {
    project_id: TEAM,
    mode: "free_text",
    goal: "Count things",
    role_ids: ["editor"],
  });
  expect(rolesOf(proposal)).toEqual(["editor", "tester", "data-analyst"]);
  expect(proposal).toMatchObject({ rationale: "Small.", warnings: [expect.stringContaining('"wizard"')] });
  expect(proposal.members[1].justification).toBe("For tester.");
  expect((await world.call("usage_get")).topics).toMatchObject([{ name: "casting", inputTokens: 100 }]);
  expect(await world.feed()).toEqual([]);
});

test.for([
  ["an unusable answer", {}, "I would rather not.", "was not the JSON"],
  ["a failing model", {}, { status: 500 }, "answered 500"],
  ["no model", { TROUPE_MODEL: "" }, "", "No model is set"],
])("with %s, keywords choose the roles and a warning says so", async ([, env, reply, cause]) => {
  const world = await startWorld({ env });
  world.model.always("caster", reply);
  const proposal = await world.call("team_cast", { goal: "Translate our Android app", team_size: 3 });
  expect(rolesOf(proposal).sort()).toEqual(["localization-specialist", "mobile-engineer", "software-engineer"]);
  expect(proposal.warnings).toEqual([expect.stringMatching(new RegExp(`${cause}.*keywords`))]);
  expect(await world.approvals()).toEqual([]);
});

test("analysis goes by the project, and sees nothing ignored, secret or linked", async () => {
  const workspace = repository({
    "package.json": JSON.stringify({ dependencies: { react: "1", express: "1" }, scripts: { x: "TOKEN=hunter2" } }),
    "src/App.tsx": "",
    ".env": "KEY=hunter2",
    ".gitignore": "infra/\r\n",
    "infra/main.tf": "",
  });
  symlinkSync(join(folder({ secret: "hunter2" }), "secret"), join(workspace, "README.md"));
  const world = await startWorld({ team: { workspace } });
  world.model.script({ caster: ["?"] });
  const proposal = await world.call("team_cast", { mode: "analysis" });
  expect(rolesOf(proposal)).toEqual(["frontend-engineer", "backend-engineer"]);
  const { latest } = world.model.requests[0];
  expect(framed(latest, "work")[0].project).toMatchObject({ folders: ["src"], readme: "" });
  expect(latest).not.toContain("hunter2");
});

test("a present team needs augment or recast, and a recast keeps those whose role stays", async () => {
  const world = await startWorld();
  const first = await world.call("team_cast", { role_ids: "tester, editor", confirm: true });
  const nameOf = (team, role) => team.members.find((it) => it.roleId === role).name;
  const again = { role_ids: ["tester", "researcher"], confirm: true };
  expect((await refusal(world.call("team_cast", again))).message).toContain("augment");
  expect((await refusal(world.call("team_cast", { ...again, intent: "augment", universe: "plain" }))).code).toBe(
    "conflict",
  );

  const recast = await world.call("team_cast", { ...again, intent: "recast" });
  expect(rolesOf(recast).sort()).toEqual(["researcher", "tester"]);
  expect(nameOf(recast, "tester")).toBe(nameOf(first, "tester"));
  const augmented = await world.call("team_cast", { role_ids: ["editor"], intent: "augment", confirm: true });
  expect(
    augmented.members
      .filter((it) => it.roleId === "editor")
      .map((it) => it.status)
      .sort(),
  ).toEqual(["active", "retired"]);
  const { names } = (await world.call("catalog_list_universes")).items.find(({ id }) => id === first.universe);
  expect(names).toContain((await world.call("team_member_add", { role_id: "tester" })).name);
  expect(names).toContain(nameOf(recast, "researcher"));
});

test("a proposal can be amended, and is refused once it is stale or expired", async () => {
  const world = await startWorld();
  const propose = () =>
    world.call("team_cast", { role_ids: ["tester", "editor"], universe: "plain", intent: "augment" });
  const { proposalId } = await propose();
  const amended = await world.call("cast_amend", {
    proposal_id: proposalId,
    remove: ["EDITOR"],
    add_role_ids: ["researcher"],
    edits: [{ name: "tester", new_name: "Tess" }],
  });
  expect(amended.members.map((it) => it.name)).toEqual(["Tess", "researcher"]);
  expect(amended.members[0].charter).toMatch(/^# Tess, Tester/);
  await world.call("team_member_add", { name: "ann" });
  expect((await refusal(world.call("team_cast", { confirm_proposal_id: proposalId }))).message).toContain(
    "roster has changed",
  );
  const late = await propose();
  world.clock.advance("25h");
  expect((await refusal(world.call("team_cast", { confirm_proposal_id: late.proposalId }))).message).toContain(
    "expired",
  );
});

test("a cast that cannot be finished leaves nothing behind", async () => {
  const world = await startWorld({ env: { TROUPE_MAX_MEMBERS: "2" }, script: { ann: [] } });
  const before = await world.call("team_get");
  const cast = world.call("team_cast", { role_ids: ["tester", "editor"], intent: "augment", confirm: true });
  expect((await refusal(cast)).code).toBe("too-large");
  expect(await world.call("team_get")).toEqual(before);
});

test("a re-role keeps the name, the history shows each change, and system agents refuse it", async () => {
  const world = await startWorld();
  await world.call("team_member_add", { name: "ann", role_id: "tester" });
  const ann = { member_name: "ann" };
  await world.call("team_member_rerole", { ...ann, role_id: "editor", role_title: "Chief Editor" });
  expect((await world.call("team_member_get_charter", ann)).content).toMatch(/^# ann, Chief Editor.*style guide/s);
  await world.call("team_member_update", { ...ann, charter: "Edit." });
  await world.call("team_member_retire", ann);
  expect((await world.call("team_member_history", ann)).items.map((it) => it.kind)).toEqual([
    "retired",
    "charter-edited",
    "re-roled",
    "added",
  ]);
  expect((await refusal(world.call("team_member_rerole", { member_name: "Scribe", role_id: "editor" }))).code).toBe(
    "forbidden",
  );
});

test("users extend the catalog with files, and a bad one is named", async () => {
  const world = await startWorld();
  for (const [path, text] of Object.entries({
    "roles/Brewer.md": "\ufeff---\r\nTitle: Brewer\r\nsummary: Brews.\r\n---\r\nBrew well.\r\n",
    "roles/broken.md": "No front matter",
    "universes/pets.yaml": "title: Pets\nnames: [Rex]",
  })) {
    const file = join(world.env.TROUPE_HOME, "catalog", path);
    mkdirSync(join(file, ".."), { recursive: true });
    writeFileSync(file, text);
  }
  await world.call("team_update", { universes: "pets" });
  const proposal = await world.call("team_cast", { role_ids: ["brewer", "brewer"] });
  expect(proposal.members.map((it) => it.name)).toEqual(["Rex", "Rex-2"]);
  expect(proposal.warnings).toEqual([expect.stringMatching(/broken\.md was not read: title: is required/)]);
});

test("a prompt lists a member's skills, and a body is read on demand", async () => {
  const workspace = folder({
    ".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ship it\n---\nPress the red button.",
  });
  const world = await startWorld({
    team: { workspace },
    script: { ann: [use("skill_get", { name: "deploy" }), ""], bob: [""] },
  });
  expect((await world.call("skill_scan")).found).toMatchObject([{ name: "deploy", members: [] }]);
  await world.call("skill_assign", { name: "Deploy", member_name: "ann" });
  await world.post("Go");
  await Promise.all([world.turn("ann"), world.turn("bob")]);
  const [first, second] = world.model.requestsOf("ann");
  expect(framed(first.system, "skills")).toEqual([{ name: "deploy", description: "Ship it" }]);
  expect(JSON.stringify(first.body)).not.toContain("red button");
  expect(second.latest).toContain("red button");
  expect(JSON.stringify(world.model.requestsOf("bob")[0].body)).not.toContain("skill");
});
