import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { quote } from "../../core/text.ts";
import { blocksOf } from "../approvals/blocks.ts";
import type { Services, TeamContext } from "../kernel/context.ts";
import { hostTransaction, teamTransaction } from "../kernel/context.ts";
import { hostOperation, owner, ownerAndViewers, stepwiseHostOperation } from "../kernel/operation.ts";
import { pageInput, pageOf, readPage } from "../kernel/page.ts";
import { inSlices } from "../kernel/slices.ts";
import { liftOutdatedBudgetBlocks } from "./budgets.ts";
import type { Price } from "./ledger.ts";
import { chargeLate } from "./ledger.ts";

const rate = z.number().min(0).max(1e6);

const priceView = z.object({ model: z.string(), input: rate, output: rate, cacheRead: rate, cacheWrite: rate });

export const priceList = hostOperation({
  name: "price_list",
  description: "List the prices that have been set by hand.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(priceView),
  run: ({ tx }, page) =>
    readPage(
      tx
        .selectFrom("prices")
        .select(["model", "input", "output", "cache_read as cacheRead", "cache_write as cacheWrite"]),
      "model",
      page,
    ),
});

const viewPrice = ({ cache_read: cacheRead, cache_write: cacheWrite, ...price }: Price) => ({
  ...price,
  cacheRead,
  cacheWrite,
});

/** Charges the calls that were made while the model had no price, and frees whatever was parked for want of one. */
async function priceEarlierCalls(services: Services, price: Price): Promise<void> {
  const calls = services.store.reader.selectFrom("unpriced_usage").where("model", "=", price.model);
  for (const { team_id } of await calls.select("team_id").distinct().execute()) {
    const change = (work: (context: TeamContext) => Promise<void>) => teamTransaction(services, team_id, work);
    const unpriced = await calls.select("id").where("team_id", "=", team_id).execute();
    await inSlices(change, unpriced, (context, { id }) => chargeLate(context, id, price));
    await change(async (context) => {
      await liftOutdatedBudgetBlocks(context, await blocksOf(context));
      context.emit("price.updated", { model: price.model });
    });
  }
}

export const priceSet = stepwiseHostOperation({
  name: "price_set",
  description:
    "Set a model's price in dollars for a million tokens. It overrides the built-in list, and prices earlier calls that had no price.",
  allow: owner,
  reach: "direct",
  input: z.object({
    model_id: field.model,
    input: rate,
    output: rate,
    cache_read: rate.optional(),
    cache_write: rate.optional(),
  }),
  output: priceView,
  async run(services, { model_id: model, input, output, cache_read = input, cache_write = input }) {
    const price = { model, input, output, cache_read, cache_write };
    await hostTransaction(services, async ({ tx, emit }) => {
      await tx
        .insertInto("prices")
        .values(price)
        .onConflict((conflict) => conflict.column("model").doUpdateSet(price))
        .execute();
      emit("price.updated", { model });
    });
    await priceEarlierCalls(services, price);
    return viewPrice(price);
  },
});

export const priceDelete = hostOperation({
  name: "price_delete",
  description: "Remove a price that was set by hand. What has been charged at it stays.",
  allow: owner,
  reach: "direct",
  input: z.object({ model_id: field.reference }),
  output: priceView,
  async run({ tx, emit }, { model_id: model }) {
    const price = await tx.deleteFrom("prices").where("model", "=", model).returningAll().executeTakeFirst();
    if (!price) throw new Refusal("not-found", `No price has been set for ${quote(model)}. See price_list.`);
    emit("price.updated", { model });
    return viewPrice(price);
  },
});
