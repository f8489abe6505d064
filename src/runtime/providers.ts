import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import { ollamaUrl } from "../core/models/ollama.ts";
import type { Settings } from "../core/settings.ts";
import type { Provider } from "../core/vocabulary.ts";
import { providerKeys } from "../core/vocabulary.ts";
import { failure } from "./outcome.ts";
import { listedContextWindow, splitModel } from "./prices.ts";

export interface Model {
  name: string;
  language: LanguageModelV3;
  /** The setting that holds its key, and the key, which must never be repeated in a message. */
  key: { setting: string; value: string | undefined };
  contextTokens: number;
}

interface Vendor {
  keyOptional?: true;
  connect(
    apiKey: string | undefined,
    settings: Settings,
  ): Promise<{ languageModel(id: string): LanguageModelV3; embeddingModel(id: string): EmbeddingModelV3 }>;
}

const withV1 = (url: string) => `${url.replace(/\/(v1\/?)?$/, "")}/v1`;

async function compatible(name: string, baseURL: string, apiKey: string | undefined) {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name, baseURL, apiKey, includeUsage: true });
}

const vendors: Record<Provider, Vendor> = {
  anthropic: {
    async connect(apiKey, { env }) {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return createAnthropic({ apiKey, baseURL: withV1(env.ANTHROPIC_BASE_URL || "https://api.anthropic.com") });
    },
  },
  openai: {
    async connect(apiKey, { env }) {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI({ apiKey, baseURL: env.OPENAI_BASE_URL || "https://api.openai.com/v1" });
    },
  },
  google: {
    async connect(apiKey, { env }) {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return createGoogleGenerativeAI({ apiKey, baseURL: env.GEMINI_BASE_URL || undefined });
    },
  },
  ollama: {
    keyOptional: true,
    connect(apiKey, { env }) {
      return compatible("ollama", withV1(ollamaUrl(env)), apiKey);
    },
  },
  compatible: {
    keyOptional: true,
    connect(apiKey, { modelUrl }) {
      if (!modelUrl) throw failure("setup", "A compatible/ model needs TROUPE_MODEL_URL. Set it and restart the host.");
      return compatible("compatible", modelUrl, apiKey);
    },
  },
};

/** Every step pays for the whole conversation, so it is kept well short of the largest windows. */
const CONTEXT = { atMost: 200_000, unknown: 100_000, ollama: 32_000 };

export async function connectProvider(name: string, settings: Settings) {
  const [provider, id] = splitModel(name);
  if (!Object.hasOwn(vendors, provider))
    throw failure("setup", `A native member's model must be PROVIDER/ID, not ${name}.`);
  const { keyOptional, connect } = vendors[provider as Provider];
  const keys = providerKeys[provider as Provider];
  const setting = keys.find((key) => settings.env[key]) ?? keys[0];
  const value = settings.env[setting]?.trim() || undefined;
  if (!value && !keyOptional) throw failure("setup", `${name} needs a key. Set ${setting} and restart the host.`);
  return { client: await connect(value, settings), provider, id, key: { setting, value } };
}

const connected = new WeakMap<Settings, Map<string, Model>>();

/** Making a provider's client builds its schemas, so it is made once for each model. */
export async function connectModel(name: string, settings: Settings): Promise<Model> {
  const models = connected.get(settings) ?? new Map<string, Model>();
  const model = models.get(name) ?? (await newModel(name, settings));
  connected.set(settings, models.set(name, model));
  return model;
}

async function newModel(name: string, settings: Settings): Promise<Model> {
  const { client, provider, id, key } = await connectProvider(name, settings);
  const window = listedContextWindow(name) ?? (provider === "ollama" ? CONTEXT.ollama : CONTEXT.unknown);
  return {
    name,
    language: client.languageModel(id),
    key,
    contextTokens: settings.contextTokens ?? Math.min(window, CONTEXT.atMost),
  };
}
