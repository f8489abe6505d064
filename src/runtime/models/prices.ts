import { listing, type Tokens } from "../../core/models/list-prices.ts";
import type { Usage } from "../../domain/spend/ledger.ts";
import { costAt } from "../../domain/spend/ledger.ts";
import { prepared } from "../../store/prepared.ts";
import type { Database } from "../../store/tables.ts";

export const priceOf = prepared((db, model: string) => db.selectFrom("prices").selectAll().where("model", "=", model));

export async function priced(db: Database, model: string, tokens: Tokens): Promise<Usage> {
  const [own] = await priceOf(db, model);
  return { ...tokens, model, dollars: own ? costAt(own, tokens) : (listing(model, tokens)?.total_price ?? null) };
}
