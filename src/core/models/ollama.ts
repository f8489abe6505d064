import { z } from "zod";
import type { Environment } from "../home.ts";
import { outboundFetch } from "../outbound.ts";

/** OLLAMA_HOST is Ollama's own setting, and may leave out the scheme and the port. */
export function ollamaUrl({ OLLAMA_HOST }: Environment): string {
  const host = OLLAMA_HOST || "127.0.0.1";
  return host.includes("://") ? host : `http://${host}${/:\d+$/.test(host) ? "" : ":11434"}`;
}

const tags = z.object({ models: z.array(z.object({ name: z.string() })) });

/** The models that it has pulled, or undefined if it does not answer. */
export async function ollamaModels(env: Environment): Promise<string[] | undefined> {
  try {
    const response = await outboundFetch(env)(new URL("/api/tags", ollamaUrl(env)), {
      signal: AbortSignal.timeout(1500),
    });
    return tags.parse(await response.json()).models.map(({ name }) => name);
  } catch {
    return undefined;
  }
}

export const RAISE_OLLAMA_WINDOW =
  "Restart Ollama with OLLAMA_CONTEXT_LENGTH=64000, or raise the context length in its app.";

const running = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })) });

/** The window that a model is really loaded with, which depends on the machine's memory. Undefined if Ollama does not say. */
export async function ollamaWindow(env: Environment, model: string, signal: AbortSignal): Promise<number | undefined> {
  const call = async (path: string, body?: object): Promise<unknown> => {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    return (await outboundFetch(env)(new URL(path, ollamaUrl(env)), { ...request, signal })).json();
  };
  const loaded = async () =>
    running.parse(await call("/api/ps")).models.find(({ name }) => name === model || name === `${model}:latest`);
  try {
    // A request with no prompt only loads the model.
    const entry = (await loaded()) ?? (await call("/api/generate", { model, stream: false }).then(loaded));
    if (entry?.context_length) return entry.context_length;
    const fixed = /^num_ctx\s+(\d+)/m.exec(Object(await call("/api/show", { model })).parameters)?.[1];
    return fixed ? Number(fixed) : undefined;
  } catch {
    return undefined;
  }
}
