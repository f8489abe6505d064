import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { handIn, runGraph } from "./graphs.ts";
import { messySquad } from "./messy-squad.ts";
import { repository } from "./places.ts";
import { pause, use } from "./scripted-model.ts";
import { startWorld } from "./world.ts";

/** A team with something on every page. Its model is scripted. */
export async function busyTeam() {
  const workspace = repository({ ...messySquad, "src/orders.ts": "export const limit = 20;\n" });
  const world = await startWorld({
    team: {
      workspace,
      permission: "edits",
      auto_review: false,
      check: "grep -q cursor src/orders.ts",
      ask_timeout: "2d",
    },
  });
  const { call, model, clock } = world;
  await call("price_set", { model_id: "compatible/scripted", input: 3, output: 15 });
  await call("team_member_add", { name: "Vega", role_id: "backend-engineer" });
  await call("team_member_add", { name: "Mira", role_id: "frontend-engineer" });
  const [lyra, orion] = [
    await world.seat("Lyra", { role_id: "tester" }),
    await world.seat("Orion", { role_id: "tech-lead" }),
  ];
  await call("squad_import");

  for (let day = 1; day <= 9; day++) {
    const name = day % 3 ? "Vega" : "Mira";
    model.script({
      [name]: [
        {
          text: "Nothing needs doing today.",
          usage: { input: 40_000 + ((day * 37_000) % 150_000), cached: 30_000, output: 4000 },
        },
      ],
    });
    await world.post("Triage yesterday's reports.", { to: name, topic: day % 2 ? "triage" : "upkeep" });
    await world.quiet();
    clock.advance("1d");
  }
  await call("schedule_create", {
    when: "cron:0 9 * * 1",
    timezone: "Europe/Paris",
    topic: "sprint",
    text: "Kick off sprint planning.",
  });
  await call("peer_invite", { name: "officepc", lend: "web-app/Vega" });
  await call("budget_set", { tokens: 250_000, dollars: 5 });
  await call("memory_record", {
    agent_name: "Vega",
    type: "learning",
    importance: "high",
    content: "Orders are read far more often than they are written.",
    tags: "orders",
  });
  await call("memory_record", { agent_name: "Mira", type: "pattern", content: "Keep list filters in the URL." });
  const decision = await call("decision_create", {
    type: "architectural",
    title: "One database",
    content: "Orders and customers stay in one PostgreSQL database.",
    rationale: "Nothing needs sharding yet.",
  });
  await call("session_start", {
    session_id: "sprint-12",
    focus_area: "Ship the orders page",
    active_issues: "#41, #44",
    summary: "The API comes first.",
  });

  const graph = await runGraph(world, [
    { key: "schema", subject: "Add the orders table", assignee: "Lyra", mutates: true },
    {
      key: "api",
      subject: "List orders by cursor",
      assignee: "Orion",
      mutates: true,
      after: ["schema"],
      max_attempts: 1,
    },
    { key: "page", subject: "Build the orders page", assignee: "Lyra", mutates: true, after: ["schema"] },
    { key: "audit", subject: "Audit access to orders", after: ["api", "page"] },
    { key: "fix", subject: "Close the gaps", mutates: true, when: { task: "audit", outcome: "gaps" } },
  ]);
  await handIn(lyra, await graph.attempt("schema"), {
    "src/orders.ts": "export const limit = 20;\nexport const cursor = 'id';\n",
  });
  await handIn(orion, await graph.attempt("api"), { "src/orders.ts": "export const limit = 50;\n" });
  await graph.attempt("api", 1, "failed");
  writeFileSync(join((await graph.attempt("page")).worktree, "page.tsx"), "export {};\n");

  const first = await call("task_create", { subject: "Index orders by customer", write_scopes: "db" });
  await call("task_create", {
    subject: "Backfill order totals",
    blocked_by: [first.id],
    owner: "Vega",
    write_scopes: "db/migrations",
  });

  const thinking = pause();
  const contract = { title: "Orders API", parties: ["Lyra", "Orion"] };
  model.script({
    Mira: [use("ask_teammate", { to: "Vega", question: "Will the list page by **offset** or by cursor?" }), thinking],
    Vega: [
      (request) =>
        use("answer_teammate", {
          question_id: request.id("msg"),
          text: "By cursor, so that rows do not shift:\n\n```ts\nconst page = await orders.list({ cursor, limit: 50 });\n```",
        }),
      use("edit_file", { path: "src/orders.ts", old_text: "limit = 20", new_text: "limit = 50" }),
      use("propose_contract", { ...contract, body: { path: "/orders", paging: "offset" } }),
      (request) =>
        use("propose_contract", {
          ...contract,
          body: { path: "/orders", paging: "cursor" },
          contract_id: request.id("ct"),
        }),
      use("run_command", { command: "npm test -- orders" }),
    ],
  });
  await world.post("The orders page needs an API. Work it out and build it.", { to: "Mira", topic: "orders-api" });
  await world.approval("action");
  const [{ id: contractId }] = (await call("team_contracts")).items;
  await lyra("decide_contract", {
    contract_id: contractId,
    verdict: "approve",
    version: 2,
    comment: "Testable as written.",
  });
  await orion("message_teammate", {
    kind: "escalation",
    topic: "orders-api",
    text: "Should cancelled orders show in the list?",
  });
  clock.advance("3m");
  return Object.assign(world, { graph, contractId, decision });
}
