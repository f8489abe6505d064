import { listing, type Tokens } from "../../core/models/list-prices.ts";
import type { Usage } from "../../domain/spend/ledger.ts";
import { prepared } from "../../store/prepared.ts";
import type { Database } from "../../store/tables.ts";

const priceOf = prepared((db, model: string) => db.selectFrom("prices").selectAll().where("model", "=", model));

export async function priced(db: Database, model: string, tokens: Tokens): Promise<Usage> {
  const [own] = await priceOf(db, model);
  if (!own) return { ...tokens, dollars: listing(model, tokens)?.total_price ?? null };
  const { input, output, cacheRead, cacheWrite } = tokens;
  const fresh = Math.max(input - cacheRead - cacheWrite, 0);
  const millionths =
    fresh * own.input + cacheRead * own.cache_read + cacheWrite * own.cache_write + output * own.output;
  return { ...tokens, dollars: millionths / 1e6 };
}
