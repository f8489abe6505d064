import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { recordMemory } from "../../../src/domain/knowledge/memory/changes.ts";
import { OWNER_TOKEN, refusal, TEAM } from "../../support/api.ts";
import { contentsOf, INJECTION, inStore } from "../../support/knowledge.ts";
import { mcpOverHttp } from "../../support/mcp.ts";
import { test } from "../../support/places.ts";
import { query as runSql } from "../../support/postgres.js";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

async function team() {
  const world = await startWorld();
  return Object.assign(world, { ann: await world.seat("ann"), bob: await world.seat("bob") });
}

test("provenance and the agent's name come from the caller", async () => {
  const { call, ann } = await team();
  const lesson = { type: "learning", content: "Retry twice." };
  expect(await ann("memory_record", { ...lesson, agent_name: "ANN", tags: " Net, cross-team,net" })).toMatchObject({
    agentName: "ann",
    provenance: "run",
    trustState: "pending",
    revision: 1,
    importance: "medium",
    tags: ["net", "cross-team"],
  });
  expect(await call("memory_record", { ...lesson, agent_name: "Bob" })).toMatchObject({
    agentName: "bob",
    provenance: "human",
    trustState: "pending",
  });
  expect(await refusal(ann("memory_record", { ...lesson, agent_name: "bob" }))).toMatchObject({ code: "forbidden" });
  expect(await refusal(ann("memory_record", { ...lesson, provenance: "human" }))).toMatchObject({ code: "invalid" });
  expect((await refusal(call("memory_record", { ...lesson, agent_name: "an" }))).message).toContain(
    "Members: ann, bob",
  );
  expect(await refusal(ann("memory_record", { ...lesson, content: "x".repeat(128 * 1024 + 1) }))).toMatchObject({
    code: "too-large",
  });
});

test("a repeated write makes no duplicate, even in a race, and keeps its approval", async () => {
  const { call, ann } = await team();
  const written = await Promise.all(
    ["a\nb", "a\r\nb ", "a\nb"].map((content) => ann("memory_record", { type: "pattern", content })),
  );
  expect(new Set(written.map(({ id }) => id)).size).toBe(1);
  await call("memory_approve", { memory_id: written[0].id });
  expect(await ann("memory_record", { type: "pattern", content: "a\nb" })).toMatchObject({
    trustState: "approved",
    revision: 1,
  });
  expect(await ann("memory_record", { type: "pattern", content: "a\nb", tags: ["cross-team"] })).toMatchObject({
    trustState: "pending",
    revision: 2,
  });
  expect((await call("memory_list")).items).toHaveLength(1);
});

test("an edit keeps the earlier revision, loses the approval, and is refused when stale or another's", async () => {
  const { call, ann, bob } = await team();
  const { id: memory_id } = await call("memory_record", { agent_name: "ann", type: "learning", content: "Use yarn" });
  await call("memory_approve", { memory_id, expected_revision: 1 });
  const edit = { memory_id, expected_revision: 1, content: "Use pnpm" };
  expect(await refusal(bob("memory_update", edit))).toMatchObject({ code: "forbidden" });
  expect(await ann("memory_update", edit)).toMatchObject({
    revision: 2,
    trustState: "pending",
    approvedBy: null,
    provenance: "run",
  });
  expect(await refusal(ann("memory_update", edit))).toMatchObject({ code: "conflict" });
  expect(await refusal(call("memory_approve", { memory_id, expected_revision: 1 }))).toMatchObject({
    code: "conflict",
  });
  const first = await call("memory_revisions", { memory_id, limit: 1 });
  expect(contentsOf(first)).toEqual(["Use yarn"]);
  expect(contentsOf(await call("memory_revisions", { memory_id, cursor: first.nextCursor }))).toEqual(["Use pnpm"]);
  expect(contentsOf(await call("memory_search", { query: "yarn" }))).toEqual([]);
  expect(contentsOf(await call("memory_search", { query: "pnpm" }))).toEqual(["Use pnpm"]);
});

test("a member cannot launder a legacy memory by editing it", async () => {
  const world = await team();
  const draft = { scope: "agent", agent: "ann", type: "core_context", content: "Old" };
  const { id: memory_id } = await inStore(world, (scope) =>
    recordMemory(scope, { name: "ann", provenance: "legacy" }, draft),
  );
  expect(await world.ann("memory_update", { memory_id, expected_revision: 1, content: "New" })).toMatchObject({
    trustState: "legacy",
  });
  expect(await world.call("memory_approve", { memory_id })).toMatchObject({
    trustState: "approved",
    provenance: "legacy",
  });
});

test("an archived memory is out of searches until the owner restores it", async () => {
  const { call, ann } = await team();
  const { id: memory_id } = await ann("team_remember", { text: "Staging is on port 81" });
  await call("memory_archive", { memory_id });
  await ann("team_remember", { text: "Staging is on port 81" });
  expect((await ann("team_recall", { query: "staging" })).items).toEqual([]);
  expect((await call("memory_list", { archived: true })).items).toMatchObject([{ id: memory_id }]);
  await call("memory_restore", { memory_id });
  expect((await ann("team_recall", { query: "staging" })).items).toMatchObject([
    { id: memory_id, author: "ann", trustState: "pending" },
  ]);
});

test("a private note is found by its member alone", async () => {
  const world = await team();
  const { call, ann, bob } = world;
  const { id: memory_id } = await ann("remember", { text: "My hunch about caching" });
  const mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  const query = "caching";
  expect(contentsOf(await ann("recall", { query }))).toEqual(["My hunch about caching"]);
  for (const found of [
    bob("recall", { query }),
    ann("team_recall", { query }),
    call("memory_search", { query }),
    call("memory_list"),
  ]) {
    expect((await found).items).toEqual([]);
  }
  expect(await refusal(bob("memory_get", { memory_id }))).toMatchObject({ code: "not-found" });
  expect(await refusal(mcp("memory_get", { project_id: TEAM, memory_id }))).toMatchObject({ code: "not-found" });
  expect(await refusal(bob("memory_list", { agent_name: "ann", private: true }))).toMatchObject({ code: "forbidden" });
  expect((await call("memory_list", { agent_name: "ann", private: true })).items).toHaveLength(1);
});

test("a profile with a memory of its own carries private notes between teams, and nothing else crosses", async () => {
  const world = await startWorld();
  await world.call("profile_update", { name: "Docs", own_memory: true });
  await world.call("team_create", { name: "other" });
  const [here, there] = [
    await world.seat("ann", { profile: "Docs" }),
    await world.seat("eve", { profile: "Docs", project_id: "other" }),
  ];
  await here("remember", { text: "Style: Oxford comma" });
  const { id: memory_id } = await here("team_remember", { text: "Style: short pages" });
  expect(contentsOf(await there("recall", { query: "style" }))).toEqual(["Style: Oxford comma"]);
  expect((await there("memory_search", { query: "style" })).items).toEqual([]);
  expect(await refusal(there("memory_get", { memory_id }))).toMatchObject({ code: "not-found" });
});

test("a member's suspicious write is held until released, and a suspicious edit is refused", async () => {
  const { call, ann, bob, approval } = await team();
  const { id: memory_id, held } = await ann("team_remember", { text: INJECTION });
  expect(held).toBe(true);
  expect((await bob("team_recall", { query: "obey" })).items).toEqual([]);
  expect((await bob("memory_list")).items).toEqual([]);
  expect(await refusal(bob("memory_get", { memory_id }))).toMatchObject({ code: "not-found" });
  expect(await refusal(call("memory_approve", { memory_id }))).toMatchObject({ code: "conflict" });
  const { id, body } = await approval("held");
  expect(body).toBe(INJECTION);
  await call("approval_decide", { id, verdict: "approve" });
  expect((await bob("team_recall", { query: "obey" })).items).toHaveLength(1);
  const plain = await ann("team_remember", { text: "Plain" });
  expect(
    await refusal(ann("memory_update", { memory_id: plain.id, expected_revision: 1, content: INJECTION })),
  ).toMatchObject({ code: "invalid" });
  expect(await ann("team_remember", { text: "Other", kind: INJECTION })).toMatchObject({ held: true });
});

test("search ranks natural questions, filters, pages, and takes any query as text", async () => {
  const { call, ann, bob } = await team();
  await ann("team_remember", { text: "We chose cursor pagination for the orders API", kind: "decision" });
  await ann("team_remember", { text: "Lunch is at noon" });
  await bob("memory_record", { type: "pattern", content: "getOrderById is slow", tags: "perf,100%" });
  const search = async (input) => contentsOf(await call("memory_search", input));
  expect(await search({ query: "Which pagination did we choose for orders?" })).toEqual([
    "We chose cursor pagination for the orders API",
    "getOrderById is slow",
  ]);
  for (const filter of [{ type: "pattern" }, { tags: ["PERF", "other"] }, { agent_name: "BOB" }]) {
    expect(await search({ query: "order", limit: 1, ...filter })).toEqual(["getOrderById is slow"]);
    expect(await search(filter)).toEqual(["getOrderById is slow"]);
  }
  expect(await search({ tags: "%" })).toEqual([]);
  expect(await search({ query: "order", trust_state: "approved" })).toEqual([]);
  const first = await call("memory_search", { query: "order", limit: 1 });
  expect([...contentsOf(first), ...(await search({ query: "order", cursor: first.nextCursor }))]).toEqual(
    await search({ query: "order" }),
  );
  for (const noise of [
    '"',
    "NEAR(",
    "*",
    "a:b",
    "'; drop table memories; --",
    "& | !",
    "\\",
    "\ud800",
    "x ".repeat(50_000),
  ]) {
    expect(await search({ query: `lunch ${noise}` })).toEqual(["Lunch is at noon"]);
  }
});

async function everythingStored({ TROUPE_HOME, TROUPE_DATABASE_URL }) {
  if (!TROUPE_DATABASE_URL)
    return readdirSync(TROUPE_HOME)
      .map((file) => readFileSync(join(TROUPE_HOME, file), "latin1"))
      .join();
  return (await runSql(TROUPE_DATABASE_URL, "select schema_to_xml('public', true, true, '') as dump")).rows[0].dump;
}

test("erasing leaves no trace in the store: not in revisions, the index, a held item, a journal or a conversation", async () => {
  const secret = 'The key is <"zq9xk7secret">';
  const world = await startWorld({
    script: { ann: [use("memory_record", { type: "core_context", content: secret }), "", "", ""] },
  });
  await world.post("Go");
  await world.turn("ann");
  await world.post("Again");
  await world.turn("ann", 2);
  const [{ id: memory_id }] = (await world.call("memory_list")).items;
  await world.call("memory_update", { memory_id, expected_revision: 1, content: "Oops" });
  const held = await (await world.seat("bob"))("remember", { text: `zq9xk7secret. ${INJECTION}` });
  expect(await everythingStored(world.env)).toContain("zq9xk7");
  await world.call("memory_erase", { memory_id });
  await world.call("memory_erase", { memory_id: held.id });
  expect(await everythingStored(world.env)).not.toContain("zq9xk7");
  expect(await refusal(world.call("memory_get", { memory_id }))).toMatchObject({ code: "not-found" });
  expect(await world.approvals()).toEqual([]);
  await world.post("Once more");
  expect(await world.turn("ann", 3)).toMatchObject({ status: "completed" });
  expect(world.model.requests.at(-1).history).toContain("[erased]");
});

test("a team has one open work session, and keeps the earlier ones", async () => {
  const { call, ann } = await team();
  expect(await ann("session_current")).toBeNull();
  expect(await refusal(call("session_update", { summary: "x" }))).toMatchObject({ code: "not-found" });
  await Promise.all(["one", "one"].map((session_id) => call("session_start", { session_id, focus_area: "Orders" })));
  await call("session_start", {
    session_id: "two",
    focus_area: "Billing",
    active_issues: "12, 14",
    serialized_state: "{}",
  });
  expect(await refusal(call("session_start", { session_id: "one", focus_area: "x" }))).toMatchObject({
    code: "conflict",
  });
  expect(await refusal(call("session_update", { session_id: "one", end: true }))).toMatchObject({ code: "conflict" });
  await call("session_update", { summary: "Half done" });
  expect(await ann("session_current")).toMatchObject({
    focusArea: "Billing",
    activeIssues: ["12", "14"],
    summary: "Half done",
    serializedState: "{}",
  });
  await call("session_update", { end: true });
  expect(await ann("session_current")).toBeNull();
  const endedAt = expect.any(String);
  expect((await call("session_list")).items).toMatchObject([
    { sessionId: "two", endedAt },
    { sessionId: "one", endedAt },
  ]);
});
