import { expect } from "vitest";
import { folder, read, repository, test, write } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

const CHARTER = ".squad/agents/ann/charter.md";
const LEDGER = ".squad/decisions.md";
const HISTORY = ".squad/casting/history.json";

async function exportedTeam(workspace = repository()) {
  const world = await startWorld({ team: { workspace, auto_review: false } });
  await world.call("team_member_add", { name: "ann", profile: "Docs", charter: "You write guides." });
  const old = await world.call("decision_create", {
    type: "scope",
    title: "Old",
    content: "One\n\n**Why:** in the content",
  });
  const content = "**By:** nobody\n\nRed \x1b[31m and \x9b, \r too";
  await world.call("decision_create", {
    type: "scope",
    title: "New",
    content,
    rationale: "Because\n\n**Why:** twice",
    supersedes_id: old.id,
  });
  await world.call("memory_record", {
    agent_name: "ann",
    type: "pattern",
    content: "Use UTC\x07",
    importance: "high",
    tags: "cross-team,time",
  });
  await world.call("decision_create", {
    type: "scope",
    title: "Newest",
    content: "Last",
    supersedes_id: (await world.call("decision_list")).items[0].id,
  });
  for (const type of ["learning", "core_context"])
    await world.call("memory_record", { agent_name: "ann", type, content: "    a: 1\n    b: 2" });
  await world.call("team_remember", { text: "The operator's note", kind: "fact" });
  await world.call("session_start", { session_id: "one", focus_area: "Focus\x9b", summary: "Summary\x1b" });
  await world.call("memory_export");
  const edit = (path, from, to) => write(workspace, { [path]: read(workspace, path).replace(from, to) });
  return Object.assign(world, { workspace, edit });
}

test("an export holds no control character, and a new team imports from it what the records said", async () => {
  const world = await exportedTeam();
  for (const path of [
    LEDGER,
    ".squad/agents/ann/history.md",
    ".squad/identity/now.md",
    ".agentweaver/context/boundaries.md",
  ])
    expect(read(world.workspace, path)).not.toMatch(/(?!\n)\p{Cc}/u);
  await world.call("team_create", { name: "copy", workspace: world.workspace });
  await world.call("squad_import", { project_id: "copy" });
  async function recordsOf(project_id) {
    const decisions = (await world.call("decision_list", { project_id, status: "all" })).items;
    const memories = (await world.call("memory_list", { project_id })).items.filter(({ type }) => type !== "update");
    return [
      ...decisions.map(({ title, content, rationale, type, status, agentName, createdAt, supersededById }) => [
        title,
        content,
        rationale,
        type,
        status,
        agentName,
        createdAt,
        decisions.find(({ id }) => id === supersededById)?.title,
      ]),
      ...memories
        .map(({ content, importance, tags, kind, scope, agentName }) => [
          content,
          importance,
          tags,
          kind,
          scope,
          agentName,
        ])
        .sort(),
    ];
  }
  expect(await recordsOf("copy")).toEqual(await recordsOf("web-app"));
  expect(await recordsOf("copy")).toHaveLength(7);

  world.edit(LEDGER, "Because", "Since");
  const again = await world.call("squad_import", { project_id: "copy" });
  expect(again).toMatchObject({ decisions: 0, edits: [{ about: 'The decision "New"' }] });
});

test("hand edits are offered with their diffs, and only one that is accepted as it was shown is taken", async () => {
  const world = await exportedTeam();
  expect((await world.call("squad_import")).edits).toEqual([]);
  world.edit(CHARTER, "write guides", "write tutorials");
  world.edit(LEDGER, "Because", "Since");
  world.edit(".squad/agents/ann/history.md", "Use UTC", "Use TAI");
  // The file's copy of this one is out of date, which is no edit.
  const [old] = (await world.call("decision_list", { status: "superseded" })).items;
  await world.call("decision_update", { decision_id: old.id, content: "Reworded" });

  const { edits, decisions } = await world.call("squad_import");
  expect(decisions).toBe(0);
  expect(edits.map(({ diff }) => diff.match(/^\+[^+].*/gm))).toEqual([
    ["+You write tutorials."],
    ["+**Why:** Since"],
    ["+Use TAI\\u{7}"],
  ]);
  const charter = async () => (await world.call("team_member_get_charter", { member_name: "ann" })).own;
  expect(await charter()).toBe("You write guides.");

  world.edit(LEDGER, "Since", "Unseen");
  const taken = await world.call("squad_import", { accept: edits.map(({ id }) => id) });
  expect(taken.edits.map(({ accepted }) => accepted)).toEqual([true, false, true]);
  expect(taken.skipped).toMatchObject([{ reason: expect.stringContaining("has changed since it was shown") }]);
  expect(await charter()).toBe("You write tutorials.");
  expect((await world.call("memory_list", { type: "pattern" })).items).toMatchObject([{ content: "Use TAI\x07" }]);
  expect((await world.call("memory_export")).skipped.map(({ path }) => path)).toEqual([LEDGER]);
});

test("a replace keeps a copy of what it replaces, and adds to a casting history that it did not write", async () => {
  const theirs = { universe_usage_history: [{ universe: "Stars" }], assignment_cast_snapshots: { one: {} } };
  const world = await exportedTeam(folder({ [HISTORY]: JSON.stringify(theirs) }));
  world.edit(CHARTER, "write guides", "write poems");
  const { replaced } = await world.call("memory_export", { overwrite: true });
  expect(replaced.map(({ path }) => path)).toEqual([CHARTER]);
  expect(read(replaced[0].keptAt)).toContain("You write poems.");
  expect(JSON.parse(read(world.workspace, HISTORY))).toEqual(theirs);

  await world.call("team_cast", { mode: "manual", role_ids: ["software-engineer"], intent: "augment", confirm: true });
  await world.call("memory_export", { overwrite: true });
  expect(JSON.parse(read(world.workspace, HISTORY))).toMatchObject({ ...theirs, casts: [{ mode: "manual" }] });
  expect(await world.call("memory_export")).toMatchObject({ written: 0, skipped: [] });
});

test("sync says which files are behind the records, or were never written", async () => {
  const world = await exportedTeam();
  const behind = async (project_id = "web-app") => (await world.call("sync_status", { project_id })).behind;
  await world.call("sync_commit", { fingerprint: (await world.call("sync_status")).fingerprint });
  expect(await behind()).toEqual([]);
  await world.call("decision_create", { type: "process", title: "Later", content: "Later" });
  expect(await behind()).toEqual([LEDGER]);
  await world.call("team_create", { name: "new", workspace: repository() });
  expect(await behind("new")).toContain(".squad/team.md");
});
