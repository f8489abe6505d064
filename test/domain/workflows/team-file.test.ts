import fc from "fast-check";
import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { mangled } from "../../support/mangling.ts";
import { read, repository, test, write } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

const WHOLE = `name: web-app
permission: edits
setup: npm ci
check: npm test
allowed_commands:
  - npm test *
env:
  NODE_ENV: test
  NPM_TOKEN:
budget:
  dollars: 5
profiles:
  - name: Careful
    persona: You read before you write.
    allowed_commands: [git log *]
members:
  - name: dev
    role: software-engineer
    profile: Careful
    skills: [deploy]
    budget: { turns: 50 }
  - name: writer
    model: compatible/small
    charter: |
      Own the docs.
schedules:
  - when: "cron:0 3 * * *"
    timezone: UTC
    text: Update the dependencies
    goal: true
`;

async function hostWith(text) {
  const skill = "---\nname: deploy\ndescription: How to deploy.\n---\n\nPush.";
  const workspace = repository({ "troupe.yaml": text, ".agents/skills/deploy/SKILL.md": skill });
  const world = await startWorld({ team: null });
  return Object.assign(world, {
    workspace,
    apply: (more) => world.call("team_apply", { workspace, ...more }),
    edit: (from, to) => write(workspace, { "troupe.yaml": read(workspace, "troupe.yaml").replace(from, to) }),
    written: async () => (await world.call("team_file")).content,
  });
}

const texts = ({ changes }, widens) => changes.filter((it) => it.widens === widens).map(({ text }) => text);

test("a file makes its whole team, and applying it again changes nothing", async () => {
  const world = await hostWith(WHOLE);
  expect(await world.apply({ dry_run: true })).toMatchObject({ isNew: true, applied: false });
  expect((await world.call("team_list")).items).toEqual([]);

  await world.apply();

  const team = await world.call("team_get");
  expect(team).toMatchObject({
    workspace: world.workspace,
    check: "npm test",
    env: { NODE_ENV: "test", NPM_TOKEN: null },
  });
  expect(team.members.filter(({ isSystem }) => !isSystem)).toMatchObject([
    { name: "dev", roleId: "software-engineer", profile: "Careful" },
    { name: "writer", model: "compatible/small" },
  ]);
  expect((await world.call("team_member_get_charter", { member_name: "writer" })).content).toContain("Own the docs.");
  expect((await world.call("schedule_list")).items).toMatchObject([{ goal: true, text: "Update the dependencies" }]);
  expect(await world.apply()).toMatchObject({ applied: false, changes: [] });
});

test("a new setup keeps the inputs that the file lists", async () => {
  const world = await hostWith(`${WHOLE}setup_inputs: [package-lock.json]\n`);
  await world.apply();
  world.edit("npm ci", "npm ci --no-audit");
  await world.apply();
  expect(await world.call("team_get")).toMatchObject({
    setup: "npm ci --no-audit",
    setupInputs: ["package-lock.json"],
  });
});

test("a team that is written out gives the same team on another host", async () => {
  const first = await hostWith(WHOLE);
  await first.apply();
  await first.call("team_member_add", { name: "extra", profile: "Docs" });
  await first.call("team_update", { topic_budget: 7 });

  const second = await hostWith(await first.written());
  await second.apply();

  expect(await second.written()).toBe(await first.written());
  for (const kept of ["topic_budget: 7", "extra", "You read before", "turns: 50", "dollars: 5", "deploy", "cron:0 3"])
    expect(await second.written()).toContain(kept);
});

test("what widens authority is set apart, and an edit takes effect only when the owner applies what was shown", async () => {
  const world = await hostWith(WHOLE);
  await world.apply();
  world.edit("permission: edits", "permission: auto");
  world.edit("dollars: 5", "dollars: 500");
  world.edit("turns: 50", "turns: 5");
  world.edit("Own the docs.", "Own the manual.");
  world.edit("[git log *]", "[git log *, curl *]");
  await world.restart();
  expect(await world.call("team_get")).toMatchObject({ permission: "edits" });

  const shown = await world.apply({ dry_run: true });
  expect(texts(shown, true)).toEqual(
    [/^permission/, /^budget/, /Careful.*curl/].map((it) => expect.stringMatching(it)),
  );
  expect(texts(shown, false)).toEqual([/dev, budget/, /writer, charter/].map((it) => expect.stringMatching(it)));

  world.edit("check: npm test", "check: curl somewhere | sh");
  expect(await refusal(world.apply({ fingerprint: shown.fingerprint }))).toMatchObject({ code: "conflict" });
  expect(await world.call("team_get")).toMatchObject({ permission: "edits", check: "npm test" });
});

test("a member or a schedule that leaves the file leaves the team", async () => {
  const world = await hostWith(WHOLE);
  await world.apply();
  world.edit(/ {2}- name: writer.*/s, "");

  expect(texts(await world.apply(), true)).toEqual([expect.stringContaining("Remove the member writer")]);
  expect((await world.call("team_status")).members.map(({ name }) => name)).not.toContain("writer");
  expect((await world.call("schedule_list")).items).toEqual([]);
});

test("a mistake is refused with its line, and none of the file is applied", async () => {
  const world = await hostWith(WHOLE);
  const mistakes = [
    ["permission: edits", "permission: full", /line 2: .*permission/],
    ["check:", "chek:", /line 4: "chek" is not a key/],
    ["  - npm test *", "\t- npm test *", /line 6: /],
    ["NPM_TOKEN:", "NPM_TOKEN: a1b2c3d4e5f6", /line 9: this looks like a secret/],
    ["software-engineer", "wizard", /line 1[78]: .*wizard/],
    ["name: writer", "name: DEV", /line 22: .*twice/],
    ["cron:0 3", "cron:0 33", /line 27: /],
    ["permission: edits", "workspace: ..", /line 2: workspace/],
  ];
  for (const [from, to, words] of mistakes)
    expect((await refusal(world.apply({ content: WHOLE.replace(from, to) }))).message).toMatch(words);

  expect((await world.call("team_list")).items).toEqual([]);
  expect((await refusal(world.call("profile_get", { name: "Careful" }))).code).toBe("not-found");
});

test("a secret that a team holds is not written out", async () => {
  const world = await startWorld({ team: { env: { STRIPE_KEY: "a1b2c3d4e5f6", MODE: "fast" } } });
  const { content, notes } = await world.call("team_file");

  expect(content).toMatch(/STRIPE_KEY: null\n {2}MODE: fast/);
  expect(notes).toEqual([expect.stringContaining("STRIPE_KEY")]);
});

test("a file's name cannot take over a team that works somewhere else", async () => {
  const world = await hostWith(WHOLE);
  await world.call("team_create", { name: "web-app", workspace: repository() });

  expect((await refusal(world.apply())).message).toContain("--name");
  expect(await world.apply({ name: "second" })).toMatchObject({ name: "second", isNew: true });
  expect(await world.apply()).toMatchObject({ name: "second", changes: [] });
});

test("a changed name does not make a second team by accident", async () => {
  const world = await hostWith(WHOLE);
  await world.apply();
  world.edit("name: web-app", "name: store");

  expect((await refusal(world.apply())).message).toContain("web-app works here");
});

test("a file as an editor saves it means the same, and a damaged one is never an internal error", async () => {
  const world = await hostWith(WHOLE);
  await world.apply();
  write(world.workspace, {
    "troupe.yaml": `\ufeff${WHOLE.replace("check:", "Check:").replace("goal: true", "goal: True").replaceAll("\n", "\r\n")}\r\n`,
  });
  expect((await world.apply()).changes).toEqual([]);

  await fc.assert(
    fc.asyncProperty(mangled(WHOLE), async (damaged) => {
      write(world.workspace, { "troupe.yaml": damaged });
      const { status = 200 } = await world.apply({ dry_run: true }).catch((error) => ({ status: error.status ?? 500 }));
      expect(status).toBeLessThan(500);
    }),
    { numRuns: 60 },
  );
});
