import { expect } from "vitest";
import { readSettings } from "../../src/core/settings.ts";
import { migrate } from "../../src/store/migrate.ts";
import { connect } from "../../src/store/store.ts";
import { withStore } from "../support/direct.ts";
import { freshEnvironment, test } from "../support/places.ts";

test("Telegram's sent and unsent messages from format 9 are kept in the outbox", async () => {
  const env = await freshEnvironment({ migrated: false });
  const { db, engine, close } = await connect(readSettings(env), false);
  const row = { chat_id: -1001234567890, approval_id: "apr_1", tries: 0 };
  await db.transaction().execute(async (tx) => {
    await migrate(tx, engine, 0, 9);
    const sent = { ...row, id: "out_1", text: "", message_id: 42, due_at: null };
    await tx
      .insertInto("telegram_outbox")
      .values([sent, { ...row, id: "out_2", text: "Hello", message_id: null, due_at: 5 }])
      .execute();
  });
  await close();

  const where = { channel: "telegram", address: "-1001234567890", approval_id: "apr_1" };
  expect(
    await withStore(env, (_, store) => store.db.selectFrom("outbox").selectAll().orderBy("id").execute()),
  ).toMatchObject([
    { ...where, reference: "42", due_at: null },
    { ...where, reference: null, due_at: 5, text: "Hello" },
  ]);
});

test("from format 9, a waiting draft can be approved, and a day's unpriced calls can be priced", async () => {
  const env = await freshEnvironment({ migrated: false });
  const { db, engine, close } = await connect(readSettings(env), false);
  const [team_id, now] = ["team_1", Date.parse("2030-01-15T08:00Z")];
  const times = { revision: 1, created_at: now, updated_at: now };
  const tokens = { input_tokens: 100, output_tokens: 10, unpriced_tokens: 110, dollars: 0 };
  const ofAnn = { team_id, member: "ann", topic: "general", ...tokens };
  const rows = {
    teams: {
      id: team_id,
      key: "shop",
      name: "shop",
      backend: "native",
      permission: "safe",
      topic_budget: 12,
      breaker: 100,
      ask_timeout: 1000,
      budget: '{"dollars":5}',
      created_at: now,
    },
    graphs: { id: "graph_1", team_id, name: "Plan", status: "draft", creator: "Coordinator", prefix: "", ...times },
    approvals: {
      id: "apr_1",
      team_id,
      kind: "stalled",
      status: "pending",
      subject: "graph:graph_1",
      summary: "A draft",
      detail: '{"about":"warning","graphId":"graph_1"}',
      created_at: now,
    },
    turns: {
      id: "trn_1",
      ...ofAnn,
      conversation: "ann",
      backend: "native",
      model: "compatible/own",
      status: "completed",
      receipt: '{"mail":[]}',
      started_at: now,
      ended_at: now,
    },
    spend: { ...ofAnn, day: "2030-01-15", turns: 1, cached_tokens: 0 },
  };
  await db.transaction().execute(async (tx) => {
    await migrate(tx, engine, 0, 9);
    for (const [table, row] of Object.entries(rows)) await tx.insertInto(table).values(row).execute();
  });
  await close();

  await withStore(env, async (call) => {
    await call("approval_decide", { id: "apr_1", verdict: "approve" });
    expect(await call("graph_get", { graph_id: "graph_1" })).toMatchObject({ status: "running" });
    await call("price_set", { model_id: "compatible/own", input: 1000, output: 10_000 });
    expect((await call("usage_get", { project_id: "shop" })).total).toMatchObject({ dollars: 0.2, unpricedTokens: 0 });
  });
});
