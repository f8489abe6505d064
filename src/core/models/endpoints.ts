import type { Environment } from "../home.ts";
import { type Provider, providerKeys } from "../vocabulary.ts";

export function splitModel(model: string): [provider: string, id: string] {
  const slash = model.indexOf("/");
  return [model.slice(0, slash), model.slice(slash + 1)];
}

/** The setting that holds a provider's key, and the key, which must never be repeated in a message. */
export function keyOf(provider: Provider, env: Environment) {
  const names = providerKeys[provider];
  const setting = names.find((name) => env[name]) ?? names[0];
  return { setting, value: env[setting]?.trim() || undefined };
}

export const withV1 = (url: string) => `${url.replace(/\/(v1\/?)?$/, "")}/v1`;

export const vendorUrls = (env: Environment) => ({
  anthropic: withV1(env.ANTHROPIC_BASE_URL || "https://api.anthropic.com"),
  openai: env.OPENAI_BASE_URL || "https://api.openai.com/v1",
  google: env.GEMINI_BASE_URL || "https://generativelanguage.googleapis.com/v1beta",
});
