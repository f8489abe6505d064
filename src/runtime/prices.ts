import { calcPrice } from "@pydantic/genai-prices";
import type { Usage } from "../domain/spend/ledger.ts";
import { prepared } from "../store/prepared.ts";
import type { Database } from "../store/tables.ts";

export type Tokens = Omit<Usage, "dollars">;

export function splitModel(model: string): [provider: string, id: string] {
  const slash = model.indexOf("/");
  return [model.slice(0, slash), model.slice(slash + 1)];
}

/** The bundled list is trusted only for the vendors' own APIs: any other server may charge anything. */
function listed(model: string, { input, output, cacheRead, cacheWrite }: Tokens) {
  const [providerId, id] = splitModel(model);
  if (!["anthropic", "openai", "google"].includes(providerId)) return null;
  const usage = {
    input_tokens: Math.max(input, cacheRead + cacheWrite),
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
  return calcPrice(usage, id, { providerId });
}

export const listedContextWindow = (model: string) =>
  listed(model, { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 })?.model.context_window;

const priceOf = prepared((db, model: string) => db.selectFrom("prices").selectAll().where("model", "=", model));

export async function priced(db: Database, model: string, tokens: Tokens): Promise<Usage> {
  const [own] = await priceOf(db, model);
  if (!own) return { ...tokens, dollars: listed(model, tokens)?.total_price ?? null };
  const { input, output, cacheRead, cacheWrite } = tokens;
  const fresh = Math.max(input - cacheRead - cacheWrite, 0);
  const millionths =
    fresh * own.input + cacheRead * own.cache_read + cacheWrite * own.cache_write + output * own.output;
  return { ...tokens, dollars: millionths / 1e6 };
}
