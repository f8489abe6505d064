import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { readSettings } from "../../src/core/settings.ts";
import { oftenEmpty, takeCensus } from "../../src/store/census.ts";
import { eventsAfter } from "../../src/store/events.ts";
import { insertRows, prepared, statements } from "../../src/store/prepared.ts";
import { openStore } from "../../src/store/store.ts";
import { Transaction } from "../../src/store/transaction.ts";
import { freshEnvironment, test } from "../support/places.ts";

async function open() {
  const store = await openStore({ ...readSettings(await freshEnvironment()), asHost: false, onError: console.error });
  onTestFinished(store.close);
  return store;
}

const price = (model, input = 1) => ({ model, input, output: 1, cache_read: 1, cache_write: 1 });
const priceRows = (db, model) => db.selectFrom("prices").select("input").where("model", "=", model);

test("a part of a change that fails takes its rows and events with it, and the rest is stored", async () => {
  const store = await open();
  await store.change(async (tx, emit) => {
    const part = (type, ...models) =>
      Transaction.of(tx).withSavepoint(async () => {
        emit({ teamId: null, type, data: {}, at: 0 });
        for (const model of models) await insertRows(tx, "prices", [price(model)]);
      });
    await part("first", "a");
    await expect(part("lost", "b", "a")).rejects.toThrow(/unique constraint/i);
    await part("last", "c");
  });

  const rows = await store.db.selectFrom("prices").select("model").orderBy("model").execute();
  expect(rows).toEqual([{ model: "a" }, { model: "c" }]);
  expect((await eventsAfter(store.db, 0)).map(({ type }) => type)).toEqual(["first", "last"]);
});

test("a read that is remembered, or spared by a census, always gives what the database would", async () => {
  const store = await open();
  const reads = [prepared(priceRows), oftenEmpty(priceRows)];
  const moves = {
    read: () => {},
    census: takeCensus,
    insert: async (tx, model, input) =>
      (await priceRows(tx, model).executeTakeFirst()) ?? insertRows(tx, "prices", [price(model, input)]),
    update: (tx, model, input) => tx.updateTable("prices").set({ input }).where("model", "=", model).execute(),
    remove: (tx, model) => tx.deleteFrom("prices").where("model", "=", model).execute(),
  };
  const move = fc.tuple(fc.constantFrom(...Object.keys(moves)), fc.constantFrom("a", "b"), fc.nat(9), fc.boolean());
  const undone = new Error("Undone");

  const property = fc.asyncProperty(fc.array(move, { minLength: 4 }), (steps) =>
    store.change(async (tx) => {
      async function compare(model) {
        const stored = await priceRows(tx, model).execute();
        for (const read of reads) expect(await read(tx, model)).toEqual(stored);
      }
      for (const [name, model, input, isUndone] of steps) {
        const part = Transaction.of(tx).withSavepoint(async () => {
          await moves[name](tx, model, input);
          await compare(model);
          if (isUndone) throw undone;
        });
        await part.catch((error) => error === undone || Promise.reject(error));
        await compare(model);
      }
    }),
  );
  await fc.assert(property, { numRuns: 60 });
});

test("a prepared write is waited for only if it returns rows", async () => {
  const store = await open();
  const raise = (db, model) => db.updateTable("prices").set({ output: 77 }).where("model", "=", model);
  for (const build of [raise, (db, model) => raise(db, model).returning("input")]) await prepared(build)(store.db, "a");

  const made = [...statements].filter(([sql]) => sql.includes('"output" = 77'));
  expect(made.map(([, { givesRows }]) => givesRows)).toEqual([false, true]);
});
