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
