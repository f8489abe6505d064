import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { contentsOf, INJECTION } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

async function team() {
  const world = await startWorld({ team: { auto_review: false } });
  return Object.assign(world, { ann: await world.seat("ann"), bob: await world.seat("bob") });
}

const proposal = (content, more) => ({ slug: "paging", type: "architectural", content, ...more });

test("a retry updates the agent's own entry, and another agent gets a slug of its own", async () => {
  const { call, ann, bob } = await team();
  const first = await ann("decision_inbox_submit", proposal("Offsets", { slug: "Paging" }));
  expect(await ann("squad_decide", proposal("Cursors"))).toMatchObject({
    id: first.id,
    slug: "paging",
    content: "Cursors",
    revision: 2,
  });
  const other = await bob("decision_inbox_submit", proposal("Pages"));
  expect(other.slug).toBe("paging--bob");
  expect(await bob("decision_inbox_submit", proposal("Pages of 50"))).toMatchObject({ id: other.id });
  expect(await bob("decision_inbox_submit", proposal("Pages of 60", { slug: "paging--bob" }))).toMatchObject({
    id: other.id,
  });
  await call("decision_inbox_reject", { entry_id: other.id, reason: "Too slow" });
  expect(await bob("decision_inbox_submit", proposal("Pages of 60"))).toMatchObject({
    id: other.id,
    status: "rejected",
    reason: "Too slow",
  });
  expect(await bob("decision_inbox_submit", proposal("Keysets"))).toMatchObject({
    slug: "paging--bob--2",
    status: "pending",
  });
  expect(contentsOf(await call("decision_inbox_list"))).toEqual(["Cursors", "Keysets"]);
  expect(contentsOf(await call("decision_inbox_list", { status: "rejected", agent: "Bob" }))).toEqual(["Pages of 60"]);
  expect(await ann("decision_inbox_submit", proposal("x", { slug: "../../etc/passwd" }))).toMatchObject({
    slug: "etc-passwd",
  });
  expect((await bob("mail_read")).items.at(-1).text).toContain("paging--bob was rejected");
});

test("of racing merges one wins, and the decision names its approver and its entry", async () => {
  const { call, ann } = await team();
  const { id: entry_id } = await ann(
    "decision_inbox_submit",
    proposal("Cursors", { title: "Page by cursor", rationale: "Stable" }),
  );
  const merges = await Promise.allSettled(Array.from({ length: 10 }, () => call("decision_inbox_merge", { entry_id })));
  expect(merges.map((merge) => merge.reason?.code ?? "won").sort()).toEqual([...Array(9).fill("conflict"), "won"]);
  expect((await call("decision_list")).items).toMatchObject([
    {
      id: merges.find((merge) => merge.value).value.decisionId,
      entryId: entry_id,
      agentName: "ann",
      rationale: "Stable",
      trustState: "approved",
      approvedBy: "operator",
    },
  ]);
  expect(await refusal(call("decision_inbox_reject", { entry_id }))).toMatchObject({ code: "conflict" });
});

test("a merge of any type makes a decision, unless the proposal changed after it was read", async () => {
  const { call, ann } = await team();
  for (const type of ["learning", "pattern", "update"])
    await ann("decision_inbox_submit", { slug: type, type, content: type });
  await ann("decision_inbox_submit", { slug: "update", type: "update", content: "Changed" });
  expect(await refusal(call("decision_inbox_merge", { entry_id: "update", expected_revision: 1 }))).toMatchObject({
    code: "conflict",
  });
  await call("decision_inbox_merge", { entry_id: "learning" });
  await call("decision_inbox_merge", { entry_id: "pattern", type: "scope" });
  await call("decision_inbox_merge", { entry_id: "update" });
  expect((await call("decision_list")).items.map(({ type }) => type)).toEqual(["technical", "scope", "process"]);
});

test("a member is pointed to the inbox, and its suspicious proposal cannot be seen or merged", async () => {
  const { call, ann, bob, approval } = await team();
  expect((await refusal(ann("decision_create", { type: "scope", title: "x", content: "x" }))).message).toContain(
    "decision_inbox_submit",
  );
  await ann("decision_inbox_submit", proposal("Cursors"));
  const { id: entry_id, held } = await ann("decision_inbox_submit", proposal("Cursors", { rationale: INJECTION }));
  expect(held).toBe(true);
  expect(await refusal(call("decision_inbox_merge", { entry_id }))).toMatchObject({ code: "not-found" });
  await call("approval_decide", { id: (await approval("held")).id, verdict: "reject" });
  expect((await bob("decision_inbox_list", { status: "all" })).items).toMatchObject([
    { content: "Cursors", rationale: null },
  ]);
});

test("decisions are superseded without cycles, archived, reinstated and reworded, and keep their history", async () => {
  const { call } = await team();
  const ids = [];
  for (const title of "abc")
    ids.push((await call("decision_create", { type: "scope", title, content: title, supersedes_id: ids.at(-1) })).id);
  const [a, b, c] = ids;
  expect(contentsOf(await call("decision_list"))).toEqual(["c"]);
  expect(await call("decision_get", { decision_id: b })).toMatchObject({
    status: "superseded",
    supersededById: c,
    supersedes: [{ id: a }],
  });
  for (const superseded_by_id of ids)
    expect(await refusal(call("decision_update", { decision_id: c, superseded_by_id }))).toMatchObject({
      code: "conflict",
    });
  expect(await refusal(call("decision_update", { decision_id: c, superseded_by_id: "dec_none" }))).toMatchObject({
    code: "not-found",
  });
  await call("decision_update", { decision_id: c, status: "archived" });
  expect(await call("decision_update", { decision_id: a, status: "active", content: "A again" })).toMatchObject({
    supersededById: null,
    revision: 3,
  });
  expect(await refusal(call("decision_update", { decision_id: a, content: "x", expected_revision: 2 }))).toMatchObject({
    code: "conflict",
  });
  expect(contentsOf(await call("decision_revisions", { decision_id: a }))).toEqual(["a", "a", "A again"]);
  expect(contentsOf(await call("decision_list", { status: "all", query: "AGAIN" }))).toEqual(["A again"]);
});

test("an agreed contract files itself, and its next version supersedes it", async () => {
  const { call, ann, bob } = await team();
  const agree = async (body, contract_id) => {
    const { id, version } = await ann("propose_contract", {
      title: "Orders API",
      body,
      parties: ["bob"],
      topic: "orders",
      contract_id,
    });
    await bob("decide_contract", { contract_id: id, version, verdict: "approve" });
    return id;
  };
  const id = await agree({ path: "/v1" });
  await agree({ path: "/v2" }, id);
  expect((await call("decision_inbox_list")).items).toMatchObject([
    {
      slug: "contract-orders-api",
      type: "architectural",
      contractId: id,
      topic: "orders",
      content: expect.stringContaining("/v2"),
    },
  ]);
  await call("decision_inbox_merge", { entry_id: "contract-orders-api" });
  await agree({ path: "/v3" }, id);
  await call("decision_inbox_merge", { entry_id: (await call("decision_inbox_list")).items[0].id });
  expect(contentsOf(await call("decision_list"))).toEqual([expect.stringContaining("/v3")]);
});
