import { splitModel } from "../../../core/models/endpoints.ts";
import { listing } from "../../../core/models/list-prices.ts";
import { ollamaWindow, RAISE_OLLAMA_WINDOW } from "../../../core/models/ollama.ts";
import { plural } from "../../../core/text.ts";
import { failure } from "../../turns/early-end.ts";
import type { Turn } from "../../turns/turn.ts";

/** Every step pays for the whole conversation, so it is kept well short of the largest windows. */
const TOKENS = { atMost: 200_000, unknown: 100_000, ollama: 32_000 };

/** The least that a window must have left for mail and replies, once it holds the instructions and tools. */
const LEAST_FREE_TOKENS = 1500;

/** The model's context window in tokens. `overhead` is what every request spends on instructions and tools. */
export async function contextWindow({ runtime, signal }: Turn, model: string, overhead: number): Promise<number> {
  const { contextTokens, env } = runtime.settings;
  const [provider, id] = splitModel(model);
  const chosen = contextTokens.get(model) ?? contextTokens.get("");
  // Ollama cuts a longer prompt without a word, so no setting may exceed what it has really loaded.
  const loaded = provider === "ollama" ? await ollamaWindow(env, id, signal) : undefined;
  const usual = loaded ?? listing(model)?.model.context_window ?? TOKENS[provider === "ollama" ? "ollama" : "unknown"];
  const window = Math.min(chosen ?? Math.min(usual, TOKENS.atMost), loaded ?? Infinity);
  if (window - overhead >= LEAST_FREE_TOKENS) return window;
  const cure =
    window === loaded ? RAISE_OLLAMA_WINDOW : "Shorten its charter or guides, or correct TROUPE_CONTEXT_TOKENS.";
  throw failure(
    "setup",
    `${model} has a window of ${plural(window, "token")}, and the member's instructions and tools take about ${overhead.toLocaleString("en")}. ${cure}`,
  );
}
