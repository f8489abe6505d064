import { hostname } from "node:os";
import { z } from "zod";
import { executableOf, isInstalled } from "../../core/executables.ts";
import * as field from "../../core/fields.ts";
import { version } from "../../core/package.ts";
import { repositoryAround } from "../../core/paths.ts";
import { codingAgents, type Provider, providerKeys, providers } from "../../core/vocabulary.ts";
import { hostOperation, owner } from "../kernel/operation.ts";
import { onePage, pageOf } from "../kernel/page.ts";
import { signInPath } from "./browser-keys.ts";
import { choiceView, findChoices } from "./model-choices.ts";

/** For the providers that can do without a key. */
const SIGNS_OF_USE: Partial<Record<Provider, string[]>> = {
  ollama: ["OLLAMA_HOST"],
  compatible: ["TROUPE_MODEL_URL"],
  vertex: ["GOOGLE_VERTEX_PROJECT", "GOOGLE_VERTEX_API_KEY"],
};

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
    choices: z.array(choiceView).describe("What a team could run on here."),
    codingAgents: z.array(z.object({ name: z.enum(codingAgents), isInstalled: z.boolean() })),
  }),
  async run({ settings }) {
    const { env, backend, model = null, startedIn } = settings;
    return {
      version,
      backend,
      model,
      repository: repositoryAround(startedIn) ?? null,
      choices: await findChoices(settings),
      providers: providers.map((name) => {
        const needs = SIGNS_OF_USE[name] ?? providerKeys[name];
        return { name, setting: needs[0] ?? "", isSet: needs.some((setting) => env[setting]) };
      }),
      codingAgents: codingAgents.map((name) => ({
        name,
        isInstalled: isInstalled(settings, executableOf(settings, name)),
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
  run: async (context) => ({ path: await signInPath(context) }),
});

export const hostList = hostOperation({
  name: "host_list",
  description: "List the hosts that share this PostgreSQL store, or the one that serves a SQLite store.",
  allow: owner,
  effect: "reads",
  input: z.object({}),
  output: pageOf(
    z.object({
      id: z.string(),
      machine: z.string(),
      pid: z.number(),
      isAnswering: z.boolean().describe("It is the one that answered this call."),
      duties: z.array(z.string()).describe("What it does for all of them, such as polling Telegram."),
    }),
  ),
  async run({ tx, hostId, settings }) {
    const alone = hostId ? [{ id: hostId, machine: hostname(), pid: process.pid }] : [];
    const hosts = settings.databaseUrl
      ? await tx.selectFrom("hosts").select(["id", "machine", "pid"]).orderBy("id").execute()
      : alone;
    const duties = await tx.selectFrom("leases").selectAll().where("team_id", "is", null).orderBy("name").execute();
    return onePage(
      hosts.map((host) => ({
        ...host,
        isAnswering: host.id === hostId,
        duties: duties.filter((duty) => duty.host_id === host.id).map((duty) => duty.name),
      })),
    );
  },
});
