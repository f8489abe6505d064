import { z } from "zod";
import { executableOf, isInstalled } from "../../core/executables.ts";
import * as field from "../../core/fields.ts";
import { ollamaModels } from "../../core/models/ollama.ts";
import type { Settings } from "../../core/settings.ts";
import { codingAgents, providerKeys } from "../../core/vocabulary.ts";

export const choiceView = z.object({
  backend: field.backend,
  model: z.string().nullable(),
  because: z.string().describe("What was found."),
});

export type Choice = z.output<typeof choiceView>;

/** A place to start. Any other model of the vendor's works too. */
const SUGGESTED = { anthropic: "claude-sonnet-4-5", openai: "gpt-5", google: "gemini-2.5-pro" } as const;

const MOST_LOCAL_MODELS = 3;

/** Ollama is asked only if there is a sign of it. */
export const mayHaveOllama = (settings: Settings) =>
  Boolean(settings.env.OLLAMA_HOST) || isInstalled(settings, "ollama");

/** What a team could run on here. Looking calls no model and starts no CLI. */
export async function findChoices(settings: Settings): Promise<Choice[]> {
  const choices: Choice[] = [];
  for (const backend of codingAgents) {
    const executable = executableOf(settings, backend);
    if (isInstalled(settings, executable))
      choices.push({ backend, model: null, because: `${executable} is installed` });
  }
  for (const [provider, id] of Object.entries(SUGGESTED)) {
    const key = providerKeys[provider as keyof typeof SUGGESTED].find((name) => settings.env[name]);
    if (key) choices.push({ backend: "native", model: `${provider}/${id}`, because: `${key} is set` });
  }
  const local = (mayHaveOllama(settings) && (await ollamaModels(settings.env))) || [];
  for (const id of local.filter((name) => !/embed/.test(name)).slice(0, MOST_LOCAL_MODELS))
    choices.push({ backend: "native", model: `ollama/${id}`, because: "Ollama has it" });
  return choices;
}
