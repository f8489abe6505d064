import { sql } from "kysely";
import { expect } from "vitest";
import { latestVersion, tablesAt } from "../../../src/store/migrate.ts";
import { refusal, TEAM } from "../../support/api.ts";
import { busyTeam } from "../../support/busy-team.ts";
import { withStore } from "../../support/direct.ts";
import { workshop } from "../../support/graphs.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

test.each([
  ["team_update", { topic_budget: 3 }],
  ["profile_update", { name: "Docs", persona: "New" }],
  ["team_member_update", { member_name: "ann", charter: "New" }],
  ["team_member_rerole", { member_name: "ann", role_id: "software-engineer" }],
  ["session_update", { summary: "New" }],
  ["budget_set", { turns: 3 }],
  ["budget_set", { member_name: "ann", turns: 3 }],
])("of racing calls of %s %o from one revision, one wins", async (operation, input) => {
  const world = await workshop();
  await world.call("session_start", { session_id: "one", focus_area: "Orders" });
  await world.post("Mail changes no revision");
  const results = await Promise.allSettled(
    [1, 2, 3].map(() => world.call(operation, { ...input, expected_revision: 1 })),
  );
  expect(results.flatMap(({ value }) => value?.revision ?? [])).toEqual([2]);
  expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject(Array(2).fill({ code: "conflict", revision: 2 }));
  expect(await world.call(operation, input)).toMatchObject({ revision: 3 });
});

test("a prompt or a new member that is repeated with its key happens once", async () => {
  const world = await workshop();
  const twice = (operation, input) => Promise.all([world.call(operation, input), world.call(operation, input)]);
  const joining = { role_id: "software-engineer", idempotency_key: "one" };
  const [member, again] = await twice("team_member_add", joining);
  expect(again).toEqual(member);
  expect((await world.call("team_get")).members).toHaveLength(5);
  await world.call("team_pause");
  const prompt = { member_name: member.name, text: "Hello", idempotency_key: "one" };
  const prompts = await twice("member_prompt", prompt);
  expect((await world.call("member_prompt_list", { member_name: member.name })).items).toEqual([prompts[1]]);
  expect(await refusal(world.call("member_prompt", { ...prompt, text: "Other" }))).toMatchObject({ code: "conflict" });

  const standing = { name: "cy", worktree: true, idempotency_key: "two" };
  expect(await world.call("team_member_add", standing)).toEqual(await world.call("team_member_add", standing));
});

test("a task's text and dependencies change together or not at all", async () => {
  const world = await workshop();
  const [a, b] = [await world.call("task_create", { subject: "A" }), await world.call("task_create", { subject: "B" })];
  const edit = ({ id, revision }, more) =>
    world.call("task_update", { task_id: id, expected_revision: revision, action: "edit", ...more });
  const edited = await edit(b, { subject: "B2", blocked_by: [a.id] });
  expect(edited).toMatchObject({ subject: "B2", blockedBy: [a.id], ready: false, revision: 2 });
  expect(await refusal(edit(a, { subject: "A2", blocked_by: [b.id] }))).toMatchObject({ reason: "cycle" });
  expect(await world.call("task_get", { task_id: a.id })).toEqual(a);
  expect(await edit(edited, { blocked_by: [] })).toMatchObject({ blockedBy: [], ready: true });
});

test("an edited schedule fires at its new time with its new text, and a paused one stays paused", async () => {
  const world = await workshop();
  const { id, nextRunAt } = await world.call("schedule_create", { when: "every:1h", text: "Old", to: "ann" });
  world.clock.advance("10m");
  expect(await world.call("schedule_update", { id, text: "New", to: null })).toMatchObject({ nextRunAt, to: null });
  expect(await refusal(world.call("schedule_update", { id, when: "daily" }))).toMatchObject({ code: "invalid" });
  await world.call("schedule_update", { id, when: "every:5m" });
  world.clock.advance("5m");
  expect(await world.message("New")).toMatchObject({ to: null });
  await world.call("schedule_pause", { id });
  expect(await world.call("schedule_update", { id, when: "every:2m" })).toMatchObject({
    status: "paused",
    nextRunAt: null,
  });
});

test("a renamed team keeps its id, tokens and mail, and cannot take another's name", async () => {
  const world = await workshop();
  await world.call("team_create", { name: "Other" });
  await world.post("Before");
  expect(await refusal(world.call("team_update", { name: "other" }))).toMatchObject({ code: "conflict" });
  const { id } = await world.call("team_update", { name: "Shop" });
  expect(await world.ann("team_status")).toMatchObject({ id, name: "Shop", recent: [{ text: "Before" }] });
  expect(await refusal(world.call("team_get"))).toMatchObject({ code: "not-found" });
  expect(await world.call("team_get", { project_id: "shop" })).toMatchObject({ id });
});

test("deleting an archived team leaves no row of it, and nothing of another team is touched", async () => {
  const world = await busyTeam();
  const { id } = await world.call("team_get");
  const other = { project_id: (await world.call("team_create", { name: "other" })).id };
  await world.call("team_remember", { ...other, text: "Orders are kept" });
  for (let count = 0; count < 250; count++) await world.post("More than a batch", { quiet: true });
  await withStore(world.env, async (_, { db }) => {
    const { id: turn_id } = await db.selectFrom("turns").select("id").executeTakeFirstOrThrow();
    const step = { turn_id, kind: "reply", status: "done", text: "One of a very long turn", at: 0 };
    const steps = Array.from({ length: 4100 }, (_, index) => ({ id: `stp_${index}`, ...step }));
    await db.insertInto("steps").values(steps).execute();
  });
  expect(await refusal(world.call("team_delete"))).toMatchObject({ message: expect.stringContaining("archive") });
  await world.call("team_archive");
  await world.call("team_delete");
  await world.until(() => world.events.find(({ type }) => type === "team.deleted"));

  const left = await withStore(world.env, async (_, { db, engine: name }) => {
    const found = {};
    for (const table of tablesAt({ name }, latestVersion({ name }))) {
      const { rows } = await sql`select * from ${sql.table(table)}`.execute(db);
      expect(JSON.stringify(rows), table).not.toContain(id);
      if (rows.length > 0) found[table] = rows.length;
    }
    return Object.keys(found).filter(
      (table) => !/^(profiles|prices|hosts|leases|events|telegram.*|peers|outbox|browser_keys)$/.test(table),
    );
  });
  expect(left.sort()).toEqual(["memories", "memory_terms", "shelves", "teams"]);
  expect((await world.call("team_recall", { ...other, query: "orders" })).items).toHaveLength(1);
  expect(await world.call("team_create", { name: TEAM })).toMatchObject({ name: TEAM });
});

test("setting a price charges the calls that had none, frees what that parked, and can be undone", async () => {
  const world = await startWorld({ script: { ann: ["One", "Two", "Three"] } });
  await world.post("First");
  await world.turn("ann");
  await world.call("budget_set", { dollars: 5 });
  await world.post("Second");
  expect((await world.approval("budget")).summary).toContain("price is unknown");
  const model_id = "compatible/scripted";
  await world.call("price_set", { model_id, input: 1000, output: 10_000 });
  await world.message("Two");
  expect(await world.approvals()).toEqual([]);
  expect((await world.call("usage_get")).total).toMatchObject({ dollars: expect.closeTo(0.4), unpricedTokens: 0 });
  expect(await world.turn("ann")).toMatchObject({ dollars: expect.closeTo(0.2) });

  await world.call("price_delete", { model_id });
  expect(await refusal(world.call("price_delete", { model_id }))).toMatchObject({ code: "not-found" });
  await world.post("Third");
  await world.message("Three");
  expect((await world.call("usage_get")).total).toMatchObject({
    pricedDollars: expect.closeTo(0.4),
    unpricedTokens: 110,
  });
});

test("a member's budget follows its profile in every unit that it has not set itself", async () => {
  const world = await startWorld();
  await world.call("profile_update", { name: "Docs", budget: { dollars: 2.5, tokens: 0 } });
  await world.call("team_member_add", { name: "ann", profile: "Docs" });
  await world.call("budget_set", { member_name: "ann", turns: 9 });
  await world.post("Go");
  await world.approval("budget");
  world.model.script({ ann: ["Freed"] });
  await world.call("profile_update", { name: "Docs", budget: { dollars: 1 } });
  await world.message("Freed");
  const [ann] = (await world.call("team_get")).members;
  expect([ann.budget, ann.ownBudget]).toEqual([{ dollars: 1, turns: 9 }, { turns: 9 }]);
});

test("a tag may be typed with a #, and recording a memory again with defaults changes nothing", async () => {
  const world = await workshop();
  const lesson = { type: "learning", content: "Use UTC" };
  const { id: memory_id, tags } = await world.ann("memory_record", {
    ...lesson,
    importance: "high",
    tags: "#cross-team #C#,#time",
  });
  expect(tags).toEqual(["cross-team", "c#", "time"]);
  const approved = await world.call("memory_approve", { memory_id });
  for (const labels of [{}, { importance: "medium", tags: [] }, { tags: "#time" }])
    expect(await world.ann("memory_record", { ...lesson, ...labels })).toEqual(approved);
  expect((await world.call("context_preview", { agent_name: "bob" })).text).toContain("Use UTC");
  expect((await world.call("memory_list", { tags: "#time" })).items).toHaveLength(1);
  expect((await world.ann("memory_record", { ...lesson, tags: "dates" })).tags).toEqual([...tags, "dates"]);
});

test("adding a skill whose name exists says that it replaced it", async () => {
  const world = await startWorld();
  const add = (name) => world.call("skill_add", { content: `---\nname: ${name}\ndescription: Ship\n---\nSteps` });
  expect(await add("deploy")).toMatchObject({ replaced: false, warnings: [] });
  expect(await add("Deploy")).toMatchObject({ replaced: true, warnings: ["It replaced the skill deploy."] });
});

test("a reinstated decision supersedes the one that stood in its place, however many came between", async () => {
  const world = await workshop();
  const enter = (title, old) =>
    world.call("decision_create", { type: "scope", title, content: title, supersedes_id: old?.id });
  const first = await enter("REST");
  const last = await enter("gRPC", await enter("GraphQL", first));
  await world.call("decision_update", { decision_id: first.id, status: "active" });
  expect((await world.call("decision_list")).items).toMatchObject([{ title: "REST", supersededById: null }]);
  expect(await world.call("decision_get", { decision_id: last.id })).toMatchObject({ supersededById: first.id });
  await world.call("decision_update", { decision_id: last.id, status: "active" });
  expect((await world.call("decision_list")).items).toMatchObject([{ title: "gRPC" }]);

  await world.call("decision_update", { decision_id: last.id, status: "archived" });
  for (const { id } of [first, last]) await world.call("decision_update", { decision_id: id, status: "active" });
  expect((await world.call("decision_list")).items).toMatchObject([{ title: "gRPC" }]);
});

test("notes that a profile shares with another team outlast the team that wrote them", async () => {
  const world = await startWorld();
  await world.call("profile_create", { name: "Shared", own_memory: true });
  await world.call("team_create", { name: "other" });
  const [ann, bob] = [
    await world.seat("ann", { profile: "Shared" }),
    await world.seat("bob", { profile: "Shared", project_id: "other" }),
  ];
  await ann("remember", { text: "Orders use UTC" });
  await world.call("team_archive");
  await world.call("team_delete");
  expect((await bob("recall", { query: "orders" })).items).toMatchObject([{ content: "Orders use UTC" }]);
});
