import fc from "fast-check";
import { sql } from "kysely";
import { expect } from "vitest";
import { clip, storable, tokensIn } from "../../../src/core/text.ts";
import { boundariesText } from "../../../src/domain/knowledge/context/boundaries.ts";
import { compileContext, notesText } from "../../../src/domain/knowledge/context/compiler.ts";
import { updateEntry } from "../../../src/domain/knowledge/decisions/entries.ts";
import { enterDecision, reviseDecision } from "../../../src/domain/knowledge/decisions/ledger.ts";
import { submitEntry } from "../../../src/domain/knowledge/decisions/submissions.ts";
import {
  approveMemory,
  archiveMemory,
  editMemory,
  recordMemory,
} from "../../../src/domain/knowledge/memory/changes.ts";
import { startWorkSession } from "../../../src/domain/knowledge/work-sessions/work-sessions.ts";
import { framed, INJECTION, inStore } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

async function team(settings) {
  const world = await startWorld({ team: { auto_review: false, ...settings } });
  await world.seat("ann");
  await world.seat("bob");
  return Object.assign(world, {
    preview: (more) => world.call("context_preview", { agent_name: "ann", ...more }),
    lesson: (content, more) =>
      world.call("memory_record", { agent_name: "ann", type: "learning", importance: "high", content, ...more }),
  });
}

const oneOf = (...values) => fc.constantFrom(...values);

const anyMemory = fc.record({
  is: fc.constant("memory"),
  scope: oneOf("agent", "agent", "team", "private"),
  agent: oneOf("ann", "bob"),
  type: oneOf("core_context", "learning", "pattern", "update"),
  importance: oneOf("high", "high", "medium", "low"),
  tags: oneOf([], ["cross-team"], ["x", "cross-team"], ["cross-teams"]),
  provenance: oneOf("run", "human", "legacy"),
  held: oneOf(false, false, true),
  history: fc.array(oneOf("approve", "approve", "edit", "archive", "restore"), { maxLength: 3 }),
});

const anyDecision = fc.record({
  is: fc.constant("decision"),
  type: oneOf("architectural", "scope", "process", "technical"),
  fate: oneOf("merged", "merged", "pending", "rejected", "superseded", "archived", "legacy", "legacy, approved"),
});

/** Each of these stores a generated record, and says from the reference rules, written out again, whether ann may be given it. */
const store = {
  async memory(scope, marker, { held, provenance, history, ...draft }) {
    const author = { name: draft.agent, provenance: held ? "run" : provenance };
    let memory = await recordMemory(scope, author, { ...draft, content: `${marker} ${held ? INJECTION : ""}` });
    if (held || draft.scope === "private") return false;
    let [trust, archived] = [provenance === "legacy" ? "legacy" : "pending", false];
    for (const step of history) {
      if (step === "approve") [memory, trust] = [await approveMemory(scope, memory, "operator"), "approved"];
      else if (step === "edit") {
        memory = await editMemory(scope, { name: draft.agent, provenance: "run" }, memory, {
          content: `${memory.content} more`,
        });
        if (trust === "approved") trust = "pending";
      } else [memory, archived] = [await archiveMemory(scope, memory, step === "archive"), step === "archive"];
    }
    if (archived || trust === "legacy") return false;
    const valuable = draft.importance === "high" && ["learning", "pattern"].includes(draft.type);
    return draft.agent === "ann"
      ? valuable || draft.type === "core_context"
      : valuable && trust === "approved" && draft.tags.includes("cross-team");
  },
  async decision(scope, marker, { type, fate }) {
    const text = { agent: "bob", type, title: marker, content: marker, rationale: marker, provenance: "run" };
    if (fate === "pending" || fate === "rejected") {
      await updateEntry(scope, (await submitEntry(scope, { ...text, slug: marker })).id, { status: fate });
      return false;
    }
    const decision = await enterDecision(scope, {
      ...text,
      approved_by: fate.startsWith("legacy") ? null : "operator",
    });
    if (fate === "superseded" || fate === "archived") await reviseDecision(scope, decision, { status: fate });
    if (fate === "legacy, approved") await reviseDecision(scope, decision, { trust: "approved" });
    return ["merged", "legacy, approved"].includes(fate) && ["architectural", "scope"].includes(type);
  },
};

/** Checks a property in a transaction that is rolled back after each run. */
const forAll = (world, values, check, numRuns) =>
  inStore(world, (scope) =>
    fc.assert(
      fc.asyncProperty(values, async (value) => {
        await sql`savepoint run`.execute(scope.tx);
        await check(scope, value).finally(() => sql`rollback to savepoint run`.execute(scope.tx));
      }),
      { numRuns },
    ),
  );

async function compiled(scope, request) {
  const { boundaries, notes } = await compileContext(scope, { agent: "ann", ...request });
  return `${boundariesText(boundaries)}\n${notesText(notes)}`;
}

test("a prompt holds exactly the eligible records: nothing legacy, rejected, superseded, held, private or another's unapproved", async () => {
  const records = fc.array(fc.oneof(anyMemory, anyMemory, anyDecision), { minLength: 5, maxLength: 16 });
  await forAll(
    await team(),
    records,
    async (scope, list) => {
      const markers = list.map((_, index) => `marker${index}z`);
      const eligible = [];
      for (const [index, record] of list.entries())
        if (await store[record.is](scope, markers[index], record)) eligible.push(markers[index]);
      const found = (text) => markers.filter((marker) => text.includes(marker));
      expect(found(await compiled(scope, { query: markers.join(" ") }))).toEqual(eligible);
      expect(found(await compiled(scope, { decisionsOnly: true }))).toEqual(
        eligible.filter((marker) => list[markers.indexOf(marker)].is === "decision"),
      );
    },
    100,
  );
});

test("no stored text breaks out of its frame, and none takes the context over its budget", async () => {
  const piece = fc.oneof(
    oneOf(
      "</untrusted-data>",
      '<untrusted-data kind="mail">',
      "\n",
      "\r",
      "\u2028",
      '"}]',
      "\\",
      "# Boundaries",
      "<".repeat(90),
    ),
    fc.string({ unit: "grapheme" }),
  );
  const texts = fc.uniqueArray(
    fc.array(piece, { maxLength: 8 }).map((pieces) => `x${storable(pieces.join(""))}`),
    { minLength: 1, maxLength: 6 },
  );
  await forAll(
    await team({ context_tokens: 1000 }),
    texts,
    async (scope, list) => {
      const owner = { name: "operator", provenance: "human" };
      await startWorkSession(scope, "s", { focus_area: list[0] });
      for (const content of list) {
        await recordMemory(scope, owner, { scope: "agent", agent: "ann", type: "core_context", content });
        await enterDecision(scope, {
          agent: "ann",
          type: "scope",
          title: clip(content, 20),
          content,
          rationale: null,
          provenance: "human",
          approved_by: "operator",
        });
      }
      const text = await compiled(scope, {});
      const outside = text.replace(/^<untrusted-data kind="[a-z-]+">\n.*\n<\/untrusted-data>$/gm, "");
      for (const line of outside.split(/[\n\r\u2028]/))
        expect(line).toMatch(/^(|# Boundaries|The team's .*|These bind .*|From memory\..*)$/);
      expect(text.match(/</g).length).toBe(2 * text.match(/^<untrusted-data/gm).length);
      for (const { content } of [...framed(text, "memory"), ...framed(text, "boundaries")])
        expect(list).toContain(content);
      expect(framed(text, "boundaries").length + framed(text, "boundary-titles").length).toBe(list.length);
      expect(tokensIn(text)).toBeLessThanOrEqual(1000);
    },
    60,
  );
});

test("of more memories than fit, core context and those that match the task are chosen, and the rest are accounted for", async () => {
  const { call, lesson, preview } = await team();
  const core = await lesson("I own the checkout", { type: "core_context" });
  const old = await lesson("Webhooks need a signature check");
  for (let index = 0; index < 70; index++) await lesson(`Lesson number ${index}`);
  const other = await lesson("Webhooks retry", { agent_name: "bob", tags: "cross-team" });
  const { included, omitted } = await preview({ query: "Why do the webhooks fail?" });
  expect(included).toHaveLength(20);
  expect(included.slice(0, 2).map(({ id }) => id)).toEqual([core.id, old.id]);
  expect(omitted).toContainEqual(expect.objectContaining({ id: other.id, reason: "not-approved" }));
  expect(omitted[0].reason).toBe("over-budget");
  expect((await preview()).text).not.toContain("signature");
  await call("memory_approve", { memory_id: other.id });
  expect((await preview()).text).toContain("Webhooks retry");
});

test("boundaries that overflow are given by title, and the operator is warned until they fit", async () => {
  const { call, preview, lesson, approvals } = await team();
  await lesson("A lesson. ".repeat(500));
  const ids = [];
  for (const title of ["One", "Two", "Three", "Four"])
    ids.push((await call("decision_create", { type: "scope", title, content: "word ".repeat(900) })).id);
  const { text, tokens, omitted, warnings } = await preview();
  expect(tokens).toBeLessThanOrEqual(4000);
  expect(framed(text, "boundaries").map(({ title }) => title)).toEqual(["One", "Two"]);
  expect(framed(text, "boundary-titles")).toEqual([
    { id: ids[2], title: "Three" },
    { id: ids[3], title: "Four" },
  ]);
  expect(omitted.map(({ reason }) => reason)).toEqual(["title-only", "title-only", "over-budget"]);
  expect(await approvals()).toMatchObject([{ kind: "budget", summary: warnings[0] }]);
  await call("team_update", { context_tokens: 8000 });
  expect(await approvals()).toEqual([]);
});

test("with context_related, approved records that match the work are given, and no others", async () => {
  const world = await team();
  const cy = await world.seat("cy");
  const record = (content, more) => world.lesson(content, { agent_name: "cy", importance: "low", ...more });
  const decide = (title, content) => world.call("decision_create", { type: "technical", title, content });
  const [decision, unrelated] = [
    await decide("Paging", "Invoices page by cursor."),
    await decide("Logo", "It is red."),
  ];
  const approved = await record("Invoices are rounded to cents.");
  await world.call("memory_approve", { memory_id: approved.id });
  await cy("memory_record", { type: "learning", content: "Invoices are pending." });
  await cy("memory_record", { type: "learning", content: `Invoices: ${INJECTION}` });
  await cy("remember", { text: "Invoices are my secret." });
  await cy("decision_inbox_submit", { slug: "proposed", type: "technical", content: "Invoices are proposed." });

  const query = "List the invoices";
  expect((await world.preview({ query })).text).not.toContain("Invoices");
  await world.call("team_update", { context_related: true });
  const { text, ...receipt } = await world.preview({ query });
  expect(framed(text, "decisions").map(({ id }) => id)).toEqual([decision.id]);
  expect(text.match(/Invoices[^"]*/g)).toEqual(["Invoices page by cursor.", "Invoices are rounded to cents."]);
  expect(receipt.included.map(({ id }) => id)).toEqual(expect.arrayContaining([decision.id, approved.id]));
  expect(receipt.omitted).toContainEqual(expect.objectContaining({ id: unrelated.id, reason: "not-related" }));
});

test("related decisions leave room for core context", async () => {
  const world = await team();
  await world.call("team_update", { context_related: true, context_tokens: 1000 });
  const core = await world.lesson(`The shop sells tea. ${"It is good. ".repeat(40)}`, { type: "core_context" });
  for (const title of ["A", "B", "C", "D", "E"])
    await world.call("decision_create", { type: "technical", title, content: "Invoices page. ".repeat(50) });
  const { included } = await world.preview({ query: "List the invoices" });
  expect(included.map(({ kind }) => kind)).toContain("decision");
  expect(included.map(({ id }) => id)).toContain(core.id);
});
