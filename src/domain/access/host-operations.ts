import { parseCommandString } from "execa";
import which from "which";
import { z } from "zod";
import * as field from "../../core/fields.ts";
import { version } from "../../core/package.ts";
import { repositoryAround } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import { codingAgents, providerKeys, providers } from "../../core/vocabulary.ts";
import { hostOperation, owner } from "../operation.ts";
import { signInPath } from "./browser-keys.ts";

const executables = ({ claudeBin, codexBin, acpCommand }: Settings) => ({
  "claude-code": claudeBin,
  codex: codexBin,
  acp: parseCommandString(acpCommand)[0] ?? "",
});

export const hostGet = hostOperation({
  name: "host_get",
  description: "What this host can run members on. It shows which keys are set, never a key.",
  allow: owner,
  effect: "reads",
  input: z.object({}),
  output: z.object({
    version: z.string(),
    backend: field.backend,
    model: z.string().nullable(),
    repository: z.string().nullable().describe("The one that the host was started in."),
    providers: z.array(z.object({ name: z.enum(providers), setting: z.string(), isSet: z.boolean() })),
    codingAgents: z.array(z.object({ name: z.enum(codingAgents), isInstalled: z.boolean() })),
  }),
  async run({ settings }) {
    const { env, backend, model = null, startedIn } = settings;
    return {
      ...{ version, backend, model, repository: repositoryAround(startedIn) ?? null },
      providers: providers.map((name) => {
        const needs =
          name === "ollama" ? ["OLLAMA_HOST"] : name === "compatible" ? ["TROUPE_MODEL_URL"] : providerKeys[name];
        return { name, setting: needs[0] ?? "", isSet: needs.some((setting) => env[setting]) };
      }),
      codingAgents: codingAgents.map((name) => ({
        name,
        isInstalled: which.sync(executables(settings)[name], { path: env.PATH ?? "", nothrow: true }) !== null,
      })),
    };
  },
});

export const signInLinkCreate = hostOperation({
  name: "sign_in_link_create",
  description: "Make a link that signs one browser in as the owner, within ten minutes.",
  allow: owner,
  reach: "direct",
  input: z.object({}),
  output: z.object({ path: z.string().describe("It follows the host's URL.") }),
  run: async (scope) => ({ path: await signInPath(scope) }),
});
