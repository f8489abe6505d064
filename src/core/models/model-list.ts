import { z } from "zod";
import { SECOND } from "../clock.ts";
import { outboundFetch } from "../outbound.ts";
import type { Settings } from "../settings.ts";
import { keyOf, vendorUrls } from "./endpoints.ts";
import { ollamaModels } from "./ollama.ts";
import { suggestedModels } from "./suggested.ts";

const idList = z.object({ data: z.array(z.object({ id: z.string(), created: z.number().nullish() })) });
const googleList = z.object({
  models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).default([]) })),
});

const newestFirst = (body: unknown) =>
  idList
    .parse(body)
    .data.sort((a, b) => (b.created ?? 0) - (a.created ?? 0))
    .map(({ id }) => id);

/** Vendors list these beside the models that can hold a conversation and call tools. */
const NOT_FOR_CHAT = /embed|audio|realtime|tts|transcri|whisper|image|dall-e|sora|moderation|search|live|robotics/;

async function askServer(provider: string, { env, modelUrl }: Settings): Promise<string[] | undefined> {
  const urls = vendorUrls(env);
  async function get(base: string, query: string, headers: Record<string, string>): Promise<unknown> {
    const options = { headers, redirect: "error", signal: AbortSignal.timeout(3 * SECOND) } as const;
    return (await outboundFetch(env)(`${base.replace(/\/+$/, "")}/models${query}`, options)).json();
  }
  switch (provider) {
    case "anthropic": {
      const headers = { "x-api-key": keyOf(provider, env).value ?? "", "anthropic-version": "2023-06-01" };
      return newestFirst(await get(urls.anthropic, "?limit=100", headers));
    }
    case "openai":
    case "compatible": {
      const { value } = keyOf(provider, env);
      const base = provider === "openai" ? urls.openai : modelUrl;
      return base ? newestFirst(await get(base, "", value ? { authorization: `Bearer ${value}` } : {})) : undefined;
    }
    case "google": {
      const body = await get(urls.google, "?pageSize=200", { "x-goog-api-key": keyOf(provider, env).value ?? "" });
      return googleList
        .parse(body)
        .models.filter((model) => model.supportedGenerationMethods.includes("generateContent"))
        .map(({ name }) => name.replace(/^models\//, ""))
        .filter((id) => id.startsWith("gemini"))
        .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
    }
    case "ollama":
      return ollamaModels(env);
    default:
      return undefined;
  }
}

/** A provider's models, with the suggested ones first if it still has them. If it gives no list, they are all there is. */
export async function modelsOf(provider: string, settings: Settings): Promise<string[]> {
  const suggested: readonly string[] = Object(suggestedModels)[provider] ?? [];
  const listed = (await askServer(provider, settings).catch(() => undefined))?.filter((id) => !NOT_FOR_CHAT.test(id));
  const ids = listed ? [...suggested.filter((id) => listed.includes(id)), ...listed] : suggested;
  return [...new Set(ids)].map((id) => `${provider}/${id}`);
}
