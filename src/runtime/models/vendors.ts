import type { EmbeddingModelV3, LanguageModelV3 } from "@ai-sdk/provider";
import { vendorUrls, withV1 } from "../../core/models/endpoints.ts";
import { ollamaUrl } from "../../core/models/ollama.ts";
import type { Settings } from "../../core/settings.ts";
import type { Provider } from "../../core/vocabulary.ts";
import { failure } from "../turns/early-end.ts";
import { reasoningDetails } from "./reasoning-details.ts";

interface Connection extends Settings {
  /** The model's id. */
  id: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

interface Vendor {
  keyOptional?: true;
  connect(
    connection: Connection,
  ): Promise<{ languageModel(id: string): LanguageModelV3; embeddingModel(id: string): EmbeddingModelV3 }>;
}

const lacks = (provider: Provider, settings: string) =>
  failure("setup", `A model under ${provider}/ needs ${settings}. Set that and restart the host.`);

async function compatible(name: string, baseURL: string, { apiKey, fetch }: Connection) {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const metadataExtractor = reasoningDetails;
  return createOpenAICompatible({ name, baseURL, apiKey, fetch, includeUsage: true, metadataExtractor });
}

/** How each provider's client is made. None is loaded until a member uses it. */
export const vendors: Record<Provider, Vendor> = {
  anthropic: {
    async connect({ apiKey, fetch, env }) {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return createAnthropic({ apiKey, fetch, baseURL: vendorUrls(env).anthropic });
    },
  },
  openai: {
    async connect({ apiKey, fetch, env }) {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI({ apiKey, fetch, baseURL: vendorUrls(env).openai });
    },
  },
  google: {
    async connect({ apiKey, fetch, env }) {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return createGoogleGenerativeAI({ apiKey, fetch, baseURL: vendorUrls(env).google });
    },
  },
  ollama: {
    keyOptional: true,
    connect: (connection) => compatible("ollama", withV1(ollamaUrl(connection.env)), connection),
  },
  compatible: {
    keyOptional: true,
    connect(connection) {
      if (!connection.modelUrl) throw lacks("compatible", "TROUPE_MODEL_URL");
      return compatible("compatible", connection.modelUrl, connection);
    },
  },
  bedrock: {
    async connect({ fetch, env }) {
      const region = env.AWS_REGION || env.AWS_DEFAULT_REGION;
      if (!region) throw lacks("bedrock", "AWS_REGION");
      const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
      return createAmazonBedrock({
        region,
        fetch,
        baseURL: env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME || undefined,
        apiKey: env.AWS_BEARER_TOKEN_BEDROCK ?? "",
        accessKeyId: env.AWS_ACCESS_KEY_ID,
        secretAccessKey: env.AWS_SECRET_ACCESS_KEY,
        sessionToken: env.AWS_SESSION_TOKEN,
      });
    },
  },
  vertex: {
    keyOptional: true,
    async connect({ id, apiKey, fetch, env }) {
      const { GOOGLE_VERTEX_PROJECT: project, GOOGLE_VERTEX_LOCATION: location, GOOGLE_VERTEX_BASE_URL: url } = env;
      const isClaude = id.startsWith("claude");
      if (!project && (isClaude || !apiKey))
        throw lacks("vertex", `GOOGLE_VERTEX_PROJECT${isClaude ? "" : " or GOOGLE_VERTEX_API_KEY"}`);
      const options = { fetch, project, location: location || "global", baseURL: url || undefined };
      if (isClaude) return (await import("@ai-sdk/google-vertex/anthropic")).createVertexAnthropic(options);
      return (await import("@ai-sdk/google-vertex")).createVertex({ ...options, apiKey });
    },
  },
  azure: {
    async connect({ apiKey, fetch, env: { AZURE_RESOURCE_NAME: resourceName, AZURE_BASE_URL: baseURL } }) {
      if (!resourceName && !baseURL) throw lacks("azure", "AZURE_RESOURCE_NAME or AZURE_BASE_URL");
      const { createAzure } = await import("@ai-sdk/azure");
      return createAzure({ apiKey, fetch, resourceName, baseURL: baseURL || undefined });
    },
  },
};
