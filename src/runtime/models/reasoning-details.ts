import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { JSONObject } from "@ai-sdk/provider";

/** Text arrives in fragments, and its signature with the last of them. */
function append(details: JSONObject[], fragment: JSONObject): void {
  const last = details.at(-1);
  const field = fragment.type === "reasoning.summary" ? "summary" : "text";
  if (!last || last.type !== fragment.type || last.index !== fragment.index || last.type === "reasoning.encrypted") {
    details.push({ ...fragment });
    return;
  }
  const given = Object.entries(fragment).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ""}${fragment[field] ?? ""}` });
}

/**
 * Gateways such as OpenRouter stream a model's signed reasoning as `reasoning_details`, and need it back with the message.
 * Whatever is under `openaiCompatible` is sent with a message as it stands.
 */
export const reasoningDetails: MetadataExtractor = {
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const details: JSONObject[] = [];
    return {
      processChunk(chunk) {
        const fragments = Object(chunk).choices?.[0]?.delta?.reasoning_details;
        if (Array.isArray(fragments)) for (const fragment of fragments) append(details, Object(fragment));
      },
      buildMetadata: () => (details.length > 0 ? { openaiCompatible: { reasoning_details: details } } : undefined),
    };
  },
};
