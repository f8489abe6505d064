import type { LanguageModelV3 } from "@ai-sdk/provider";
import { keyOf, splitModel } from "../../core/models/endpoints.ts";
import { outboundFetch } from "../../core/outbound.ts";
import type { Settings } from "../../core/settings.ts";
import type { Provider } from "../../core/vocabulary.ts";
import { failure } from "../turns/early-end.ts";
import { vendors } from "./vendors.ts";

export interface Model {
  name: string;
  language: LanguageModelV3;
  key: ReturnType<typeof keyOf>;
}

export async function connectProvider(name: string, settings: Settings) {
  const [provider, id] = splitModel(name);
  if (!Object.hasOwn(vendors, provider))
    throw failure("setup", `A native member's model must be PROVIDER/ID, not ${name}.`);
  const { keyOptional, connect } = vendors[provider as Provider];
  const key = keyOf(provider as Provider, settings.env);
  if (!key.value && !keyOptional)
    throw failure("setup", `${name} needs a key. Set ${key.setting} and restart the host.`);
  return { client: await connect({ ...settings, id, apiKey: key.value, fetch: outboundFetch(settings.env) }), id, key };
}

const connected = new WeakMap<Settings, Map<string, Model>>();

/** Making a provider's client builds its schemas, so it is made once for each model. */
export async function connectModel(name: string, settings: Settings): Promise<Model> {
  const models = connected.get(settings) ?? new Map<string, Model>();
  const known = models.get(name);
  if (known) return known;
  const { client, id, key } = await connectProvider(name, settings);
  const model = { name, language: client.languageModel(id), key };
  connected.set(settings, models.set(name, model));
  return model;
}
