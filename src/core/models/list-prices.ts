import { calcPrice } from "@pydantic/genai-prices";
import { splitModel } from "./endpoints.ts";

export interface Tokens {
  /** All of the input, cached or not. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** The bundled list is trusted only for the vendors' own APIs: any other server may charge anything. */
export function listing(model: string, { input, output, cacheRead, cacheWrite } = NO_TOKENS) {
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
