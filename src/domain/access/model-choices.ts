import { LRUCache } from "lru-cache";
import { z } from "zod";
import { MINUTE } from "../../core/clock.ts";
import { executableOf, isInstalled } from "../../core/executables.ts";
import * as field from "../../core/fields.ts";
import { keyOf, vendorUrls } from "../../core/models/endpoints.ts";
import { modelsOf } from "../../core/models/model-list.ts";
import type { Vendor } from "../../core/models/suggested.ts";
import type { Settings } from "../../core/settings.ts";
import { codingAgents } from "../../core/vocabulary.ts";

export const choiceView = z.object({
  backend: field.backend,
  model: z.string().nullable(),
  because: z.string().describe("What was found."),
});

export type Choice = z.output<typeof choiceView>;

const MOST_OF_A_PROVIDER = 3;

/** The web app asks often, and vendors' lists change seldom. */
const lists = new LRUCache<string, string[], Settings>({
  max: 20,
  ttl: 10 * MINUTE,
  fetchMethod: (key, _, { context }) => modelsOf(key.split(" ")[0] ?? "", context),
});

/** Ollama is asked only if there is a sign of it. */
export const mayHaveOllama = (settings: Settings) =>
  Boolean(settings.env.OLLAMA_HOST) || isInstalled(settings, "ollama");

/** What a team could run on here. Looking asks providers for their lists, but calls no model and starts no CLI. */
export async function findChoices(settings: Settings): Promise<Choice[]> {
  const choices: Choice[] = [];
  for (const backend of codingAgents) {
    const executable = executableOf(settings, backend);
    if (isInstalled(settings, executable))
      choices.push({ backend, model: null, because: `${executable} is installed` });
  }
  async function modelsFrom(provider: string, because: string, url?: string): Promise<Choice[]> {
    const models = url
      ? await lists.forceFetch(`${provider} ${url}`, { context: settings })
      : await modelsOf(provider, settings);
    return models.slice(0, MOST_OF_A_PROVIDER).map((model) => ({ backend: "native", model, because }));
  }
  const hosted = Object.entries(vendorUrls(settings.env)).map(([vendor, url]) => {
    const { setting, value } = keyOf(vendor as Vendor, settings.env);
    return value ? modelsFrom(vendor, `${setting} is set`, url) : [];
  });
  const compatible = settings.modelUrl ? modelsFrom("compatible", "TROUPE_MODEL_URL has it", settings.modelUrl) : [];
  const local = mayHaveOllama(settings) ? modelsFrom("ollama", "Ollama has it") : [];
  return [...choices, ...(await Promise.all([...hosted, compatible, local])).flat()];
}
