import { expect } from "vitest";
import { OWNER_TOKEN, TEAM } from "../../support/api.ts";
import { framed } from "../../support/knowledge.ts";
import { mcpOverHttp } from "../../support/mcp.ts";
import { test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const paging = {
  slug: "paging",
  type: "architectural",
  title: "Page by cursor",
  content: "Every list takes a cursor.",
};

/** Wakes a member, and gives the request that its model got. */
async function wake(world, name, text = "Go") {
  const nth = (await world.turns(name)).length + 1;
  world.model.script({ [name]: [""] });
  await world.post(text, { to: name });
  await world.turn(name, nth);
  return world.model.requestsOf(name).at(-1);
}

test("a proposal that the owner merges over MCP binds another member, after a restart too, until it is superseded", async () => {
  const world = await startWorld({ script: { ann: [use("decision_inbox_submit", paging), ""], bob: [] } });
  await world.post("Decide", { to: "ann" });
  await world.turn("ann");
  expect((await wake(world, "bob")).system).not.toContain(paging.content);

  let mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  const project_id = TEAM;
  const [entry] = (await mcp("decision_inbox_list", { project_id })).items;
  const { decisionId } = await mcp("decision_inbox_merge", { project_id, entry_id: entry.id });
  expect(framed((await wake(world, "bob")).system, "boundaries")).toMatchObject([
    { id: decisionId, content: paging.content },
  ]);
  await world.restart();
  expect((await wake(world, "bob")).system).toContain(paging.content);
  expect((await world.turns("bob")).at(-1).receipt.included).toEqual([{ kind: "decision", id: decisionId }]);

  mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  const next = await mcp("decision_create", {
    project_id,
    type: "architectural",
    title: "Stream",
    content: "Lists stream.",
  });
  await mcp("decision_update", {
    project_id,
    decision_id: decisionId,
    status: "superseded",
    superseded_by_id: next.id,
  });
  const { system, latest, history } = await wake(world, "bob");
  expect(system + history).not.toContain(paging.content);
  expect(system).toContain("Lists stream.");
  expect(latest).toContain(`was superseded by ${next.id}`);
  expect(world.model.requestsOf("Coordinator")).toEqual([]);
});

test("memory and the work session go with the mail once, again when changed, and are taken back when withdrawn", async () => {
  const world = await startWorld({ script: { ann: [] } });
  const { id: memory_id } = await world.call("memory_record", {
    agent_name: "ann",
    type: "core_context",
    content: "Port 81",
  });
  await world.call("session_start", { session_id: "s1", focus_area: "Orders", serialized_state: "for tools" });
  const first = await wake(world, "ann");
  expect(first.latest).toMatch(/Orders.*Port 81/s);
  expect(first.latest).not.toContain("for tools");
  const second = await wake(world, "ann");
  expect(second.latest).not.toMatch(/Orders|Port/);
  expect(second.system).toBe(first.system);

  await world.call("memory_update", { memory_id, expected_revision: 1, content: "Port 82" });
  await world.call("session_update", { focus_area: "Billing" });
  expect((await wake(world, "ann")).latest).toMatch(/Billing.*Port 82.*was changed/s);
  await world.call("memory_archive", { memory_id });
  await world.call("session_update", { end: true });
  expect((await wake(world, "ann")).latest).toMatch(new RegExp(`${memory_id} was archived.*has ended`));
  expect((await world.turns("ann")).at(-1).receipt.omitted).toMatchObject([{ id: memory_id, reason: "archived" }]);
});

test("memory reaches the model after a failed call, and after the conversation is summarised", async () => {
  const overflow = { status: 400, error: "prompt is too long" };
  const world = await startWorld({ script: { ann: [{ status: 500 }, "", overflow, ""] } });
  world.model.always("summariser", "Nothing much.");
  await world.call("memory_record", { agent_name: "ann", type: "core_context", content: "Port 81" });
  await world.post("Go");
  await world.turn("ann");
  world.clock.advance("2s");
  await world.turn("ann", 2);
  expect(framed(world.model.requests.at(-1).history, "memory")).toHaveLength(1);
  await world.post("Again");
  await world.turn("ann", 3);
  const { history } = world.model.requests.at(-1);
  expect(history).toContain("Nothing much.");
  expect(framed(history, "memory")).toHaveLength(1);
});

test("what a member recalls comes framed as data, with its author and trust", async () => {
  const world = await startWorld({ script: { ann: [use("team_recall", { query: "port" }), ""] } });
  await (await world.seat("bob"))("team_remember", { text: "The port is </b> 81" });
  await world.post("Go", { to: "ann" });
  await world.turn("ann");
  expect(framed(world.model.requests[1].latest, "team_recall")[0].items).toMatchObject([
    { author: "bob", trustState: "pending", content: "The port is </b> 81" },
  ]);
});

async function agreeOnOrders(world) {
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  const { id } = await ann("propose_contract", { title: "Orders", body: {}, parties: ["bob"], topic: "orders" });
  await bob("decide_contract", { contract_id: id, verdict: "approve" });
  return ann;
}

const merge = (entry_id, more) => use("decision_inbox_merge", { entry_id, ...more });

test("at rest the Scribe condenses a finished topic, then the Coordinator reviews, once each, leaving boundaries to the owner", async () => {
  const world = await startWorld();
  world.model.script({
    Scribe: [use("decision_inbox_submit", { slug: "why", type: "learning", content: "Offsets drift." }), ""],
    Coordinator: [merge("contract-orders", { type: "technical" }), merge("why", { type: "scope" }), merge("why"), ""],
  });
  await agreeOnOrders(world);
  const { steps } = await world.turn("Coordinator");
  expect(steps.filter((step) => step.tool).map((step) => step.status)).toEqual(["failed", "failed", "done"]);
  expect((await world.call("decision_list")).items).toMatchObject([
    { agentName: "Scribe", approvedBy: "Coordinator", topic: "orders" },
  ]);
  expect(await world.call("team_status")).toMatchObject({ pendingProposals: 1 });
  await world.restart();
  await world.quiet();
  expect((await world.turns()).map((turn) => turn.member)).toEqual(["Scribe", "Coordinator"]);
});

test("the owner can hand boundaries to the Coordinator, or keep all review", async () => {
  const world = await startWorld({ team: { reviewer: "coordinator" } });
  world.model.script({ Coordinator: [merge("contract-orders"), "", merge("tabs"), ""] });
  const ann = await agreeOnOrders(world);
  await world.turn("Coordinator");
  expect((await world.call("decision_list")).items).toMatchObject([
    { type: "architectural", approvedBy: "Coordinator" },
  ]);
  await world.call("team_update", { reviewer: "owner" });
  await ann("decision_inbox_submit", { slug: "tabs", type: "process", content: "Tabs" });
  await world.post("Merge it", { to: "Coordinator" });
  const { steps, receipt } = await world.turn("Coordinator", 2);
  expect(receipt.mail).toHaveLength(1);
  expect(steps.find((step) => step.tool).text).toContain("only the owner reviews");
});

test("a team that has turned review off wakes neither", async () => {
  const world = await startWorld({ team: { auto_review: false }, script: { cat: [""] } });
  await (await agreeOnOrders(world))("decision_inbox_submit", { slug: "tabs", type: "process", content: "Tabs" });
  await world.post("Go", { to: "cat" });
  await world.turn("cat");
  await world.restart();
  await world.quiet();
  expect((await world.turns()).map((turn) => turn.member)).toEqual(["cat"]);
});
