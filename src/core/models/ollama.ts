import { z } from "zod";
import type { Environment } from "../home.ts";

/** OLLAMA_HOST is Ollama's own setting, and may leave out the scheme and the port. */
export function ollamaUrl({ OLLAMA_HOST }: Environment): string {
  const host = OLLAMA_HOST || "127.0.0.1";
  return host.includes("://") ? host : `http://${host}${/:\d+$/.test(host) ? "" : ":11434"}`;
}

const tags = z.object({ models: z.array(z.object({ name: z.string() })) });

/** The models that it has pulled, or undefined if it does not answer. */
export async function ollamaModels(env: Environment): Promise<string[] | undefined> {
  try {
    const response = await fetch(new URL("/api/tags", ollamaUrl(env)), { signal: AbortSignal.timeout(1500) });
    return tags.parse(await response.json()).models.map(({ name }) => name);
  } catch {
    return undefined;
  }
}
