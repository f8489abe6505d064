import { expect } from "vitest";
import { operations } from "../../src/domain/all-operations.ts";
import { OWNER_TOKEN, refusal, TEAM } from "../support/api.ts";
import { mcpOverHttp } from "../support/mcp.ts";
import { test } from "../support/places.ts";
import { use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

// Who may call what, written out apart from the definitions. Capitals: over HTTP, as Owner, Viewer or Member.
// Small letters: the same callers over MCP. t: any member's turn. c: the Coordinator's.
// A turn gets skill_get only with a skill, output_read only with a workspace, and task_submit and task_blocked only in an attempt.
const authority = {
  "OVM ovm t":
    "team_status team_feed team_contracts team_recall memory_search decision_list decision_get decision_inbox_list task_list task_get",
  "OVM ovm c": "decision_inbox_get graph_get",
  OVM: "attachment_get",
  "OVM ovm": `attachment_read caller_get team_list team_get team_member_get_charter topic_list memory_list memory_get memory_revisions
    decision_revisions session_current session_list context_preview catalog_list_roles
    catalog_list_scenarios catalog_list_universes skill_list skill_get team_member_history graph_list graph_evidence output_read
    goal_get goal_list`,
  "OM om t": "team_remember memory_record memory_update decision_inbox_submit task_create task_update",
  "OM om": "memory_archive squad_decide",
  "O o c": `memory_approve decision_inbox_merge decision_inbox_reject decision_create decision_update decision_approve
    session_start session_update graph_create graph_update`,
  "OV ov":
    "approval_list approval_get profile_get profile_list turn_list usage_get cast_get sync_status task_diff price_list member_prompt_list schedule_list graph_diff graph_result team_report forge_get",
  OV: "turn_get",
  "O o": `team_create team_update team_archive team_restore team_member_add team_member_update team_member_retire team_post
    team_pause team_resume team_interrupt member_reset profile_create profile_update profile_delete question_answer
    memory_restore memory_erase legacy_review team_cast cast_amend team_member_rerole skill_scan skill_add skill_assign
    skill_remove memory_export memory_import squad_import sync_commit graph_draft graph_start graph_pause
    graph_resume graph_cancel graph_land task_resolve host_get host_list team_wait member_prompt schedule_create schedule_pause
    schedule_resume schedule_update graph_delete schedule_run schedule_delete telegram_get peer_list
    graph_request_changes graph_revert graph_publish graph_catch_up`,
  O: "attachment_add team_doctor team_member_reinstate schedule_preview approval_decide approval_revoke token_create token_list token_revoke team_delete budget_set price_set price_delete sign_in_link_create telegram_bind telegram_unbind peer_invite peer_join peer_add peer_lend peer_revoke graph_mark_seen graph_clean team_report_seen team_propose team_apply team_file forge_connect forge_disconnect",
  "M m t":
    "message_read message_teammate ask_teammate answer_teammate propose_contract decide_contract remember recall",
  "M m": "mail_read task_submit task_blocked",
};

const allowedTo = (letter) =>
  Object.entries(authority)
    .flatMap(([callers, names]) => (callers.includes(letter) ? names.split(/\s+/) : []))
    .sort();
const everything = operations.map((operation) => operation.name).sort();

/** An argument that no operation has gets past the authority check and no further, so nothing is changed. */
async function admitted(call) {
  const names = [];
  for (const name of everything) {
    const { code } = await refusal(call(name, { no_such_argument: 1 }));
    expect(["invalid", "forbidden"]).toContain(code);
    if (code === "invalid") names.push(name);
  }
  return names;
}

test("every operation admits exactly the callers that it should, over HTTP and MCP", async () => {
  expect([...new Set([..."OVM"].flatMap(allowedTo))].sort()).toEqual(everything);
  const world = await startWorld();
  const tokens = {
    O: OWNER_TOKEN,
    V: (await world.call("token_create", { role: "viewer" })).token,
    M: (await world.seat("ann")).token,
  };
  for (const [letter, token] of Object.entries(tokens)) {
    expect(await admitted(world.caller(token))).toEqual(allowedTo(letter));
    const mcp = await mcpOverHttp(world.url, token);
    expect(await admitted(mcp)).toEqual(allowedTo(letter.toLowerCase()));
    expect((await mcp.tools()).map((tool) => tool.name).sort()).toEqual(allowedTo(letter.toLowerCase()));
  }
  for (const token of ["", "wrong", "troupe_minted_wrong"]) {
    for (const name of everything) expect(await refusal(world.caller(token)(name))).toMatchObject({ status: 401 });
  }
});

test("a turn is offered its own tools and can reach no other operation", async () => {
  const others = everything.filter((name) => !allowedTo("t").includes(name));
  const world = await startWorld({
    script: { ann: [{ calls: others.map((tool) => ({ tool, input: {}, unoffered: true })) }, use("team_status"), ""] },
  });
  await world.post("Go");
  const { steps } = await world.turn("ann");
  expect(world.model.requests[0].tools.filter((name) => everything.includes(name)).sort()).toEqual(allowedTo("t"));
  expect(steps.filter((step) => step.tool && step.status === "done").map((step) => step.tool)).toEqual(["team_status"]);
});

test("the Coordinator reviews only in a turn that the host is running, never by a token in its name", async () => {
  const world = await startWorld({ script: { ann: [] } });
  await world.post("Go", { to: "Coordinator" });
  await world.turn("Coordinator");
  const offered = world.model.requests[0].tools.filter((name) => everything.includes(name));
  expect(offered.sort()).toEqual([...allowedTo("t"), ...allowedTo("c")].sort());
  const { token } = await world.call("token_create", { role: "member", member_name: "Coordinator" });
  expect(await admitted(world.caller(token))).toEqual(allowedTo("M"));
});

test("a token that is bound to a team reaches no other, by any operation", async () => {
  const world = await startWorld();
  const other = await world.call("team_create", { name: "other" });
  const spy = await world.seat("spy", { project_id: "other" });
  const viewer = world.caller((await world.call("token_create", { role: "viewer", project_id: "other" })).token);
  const [ann] = [await world.seat("ann"), await world.seat("bob")];
  const question = await ann("message_teammate", { kind: "question", text: "Secret?" });
  const contract = await ann("propose_contract", { title: "Secret", body: {}, parties: ["bob"] });
  await ann("message_teammate", { kind: "escalation", text: "Secret" });
  const [{ id }] = await world.approvals();

  for (const call of [spy, viewer]) {
    expect((await call("team_list")).items).toMatchObject([{ id: other.id }]);
    expect(await refusal(call("team_feed", { project_id: TEAM }))).toMatchObject({ code: "forbidden" });
    expect(await refusal(call("team_contracts", { contract_id: contract.id }))).toMatchObject({ code: "not-found" });
  }
  expect((await viewer("approval_list")).items).toEqual([]);
  expect(await refusal(viewer("approval_get", { id }))).toMatchObject({ code: "forbidden" });
  expect(await refusal(spy("answer_teammate", { question_id: question.id, text: "x" }))).toMatchObject({
    code: "not-found",
  });
});

test("a model can neither see nor send the arguments that widen a permission, nor get one through a profile", async () => {
  const world = await startWorld();
  const mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  const offered = (await mcp.tools()).flatMap((tool) => Object.keys(tool.inputSchema.properties));
  for (const reserved of [
    "permission",
    "check",
    "allowed_commands",
    "mcp_servers",
    "agent_command",
    "reviewer",
    "own_memory",
  ])
    expect(offered).not.toContain(reserved);
  expect(await refusal(mcp("team_create", { name: "x", permission: "edits" }))).toMatchObject({ code: "forbidden" });
  expect(await refusal(mcp("profile_update", { name: "Docs", allowed_commands: ["sh"] }))).toMatchObject({
    code: "forbidden",
  });

  const project_id = TEAM;
  expect(await mcp("team_member_add", { project_id, name: "ann", profile: "Backend" })).toMatchObject({
    permission: "safe",
  });
  expect(await refusal(mcp("team_member_update", { project_id, member_name: "ann", permission: null }))).toMatchObject({
    code: "forbidden",
  });
});

test("a revoked token stops working", async () => {
  const world = await startWorld();
  const { id, token } = await world.call("token_create", { role: "viewer" });
  expect(JSON.stringify(await world.call("token_list"))).not.toContain(token);
  await world.call("token_revoke", { id });
  expect(await refusal(world.caller(token)("team_list"))).toMatchObject({ code: "unauthenticated" });
});
