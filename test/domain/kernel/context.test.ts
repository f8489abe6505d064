import { expect } from "vitest";
import { systemClock } from "../../../src/core/clock.ts";
import { Refusal, StoreFailure } from "../../../src/core/errors.ts";
import { createLog } from "../../../src/core/log.ts";
import { readSettings } from "../../../src/core/settings.ts";
import { readOnlyContext } from "../../../src/domain/kernel/context.ts";
import { retryUntilCommitted } from "../../../src/runtime/scheduling/commit-retry.ts";
import { insertRows } from "../../../src/store/prepared.ts";
import { withStore } from "../../support/direct.ts";
import { freshEnvironment, test } from "../../support/places.ts";

async function withServices(work) {
  const env = await freshEnvironment();
  await withStore(env, (call, store) =>
    work({ store, clock: systemClock, settings: readSettings(env), log: { error() {} } }, call),
  );
}

test("a read cannot write, by a built query or by a prepared one", () =>
  withServices(async (services) => {
    const { tx } = readOnlyContext(services);
    const price = (model) => ({ model, input: 1, output: 1, cache_read: 1, cache_write: 1 });
    await insertRows(services.store.db, "prices", [price("kept")]);
    await expect(insertRows(tx, "prices", [price("other")])).rejects.toThrow("outside a transaction");
    await expect(tx.deleteFrom("prices").execute()).rejects.toThrow("outside a transaction");
    expect(await tx.selectFrom("prices").select("model").execute()).toEqual([{ model: "kept" }]);
  }));

test("a change is tried again while the store is down, and not after any other error", () =>
  withServices(async (services, call) => {
    const { id } = await call("team_create", { name: "shop" });
    const errors = [new StoreFailure("down"), new TypeError("a bug"), new StoreFailure("never reached")];
    const work = () => Promise.reject(errors.shift());
    await expect(retryUntilCommitted(services, id, new AbortController().signal, work)).rejects.toThrow("a bug");
    expect(errors).toHaveLength(1);
  }));

test("the log has an error's cause, and its caller does not", () => {
  const lines = [];
  const err = new Refusal("invalid", "It failed.").because(new Error("The reason."));
  createLog(readSettings({ HOME: "/" }), { write: (line) => lines.push(JSON.parse(line)) }).error({ err });
  expect([lines[0].err.cause.message, err.toJSON()]).toEqual([
    "The reason.",
    { code: "invalid", message: "It failed." },
  ]);
});
