import type { LanguageModelV3FinishReason } from "@ai-sdk/provider";

/** Why a reply ended before the model had finished. */
export interface Shortfall {
  kind: "length" | "filter" | "bad-call" | "overflow";
  /** Completes "The reply was cut short: …". */
  cause: string;
}

/** How Gemini ends a reply whose tool call it could not parse or would not make. */
const BAD_CALL = /^(MALFORMED_(FUNCTION_CALL|RESPONSE)|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS|malformed_\w+)$/;

export function shortfallOf({ unified, raw = "" }: LanguageModelV3FinishReason): Shortfall | undefined {
  if (raw === "model_context_window_exceeded") return { kind: "overflow", cause: "the context window is full" };
  if (BAD_CALL.test(raw)) return { kind: "bad-call", cause: `the provider could not read its tool call (${raw})` };
  if (unified === "length") return { kind: "length", cause: "it reached the output limit" };
  if (unified === "content-filter") return { kind: "filter", cause: `the provider's filter stopped it (${raw})` };
  return undefined;
}
