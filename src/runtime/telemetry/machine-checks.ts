import { existsSync, statSync } from "node:fs";
import { execa } from "execa";
import { sql } from "kysely";
import { scrubbed } from "../../core/environment.ts";
import { codeOf, messageOf } from "../../core/errors.ts";
import { executableOf, isInstalled } from "../../core/executables.ts";
import type { Environment } from "../../core/home.ts";
import { sqliteFile } from "../../core/home.ts";
import { ollamaModels, ollamaUrl } from "../../core/models/ollama.ts";
import { outboundFetch } from "../../core/outbound.ts";
import type { Settings } from "../../core/settings.ts";
import { readSettings } from "../../core/settings.ts";
import { clip, listOf } from "../../core/text.ts";
import type { CodingAgentName } from "../../core/vocabulary.ts";
import { codingAgents, providerKeys } from "../../core/vocabulary.ts";
import { mayHaveOllama } from "../../domain/access/model-choices.ts";
import { latestVersion } from "../../store/migrate.ts";
import { connect } from "../../store/store.ts";
import { systemProgram } from "../../workspace/processes/programs.ts";
import { whyNoSandbox } from "../../workspace/sandbox/sandbox.ts";
import { cliEnvironment } from "../backends/coding/cli-process.ts";
import { isOlder, releases, versionIn } from "../backends/coding/releases.ts";
import { connectProvider } from "../models/providers.ts";

export interface Finding {
  check: string;
  /** A `note` is something that is not there and need not be. */
  status: "ok" | "note" | "problem";
  detail: string;
  cure: string | null;
  /** Of a command that failed. */
  output?: string | undefined;
}

type Verdict = Omit<Finding, "check">;

const ok = (detail: string): Verdict => ({ status: "ok", detail, cure: null });
const note = (detail: string, cure: string): Verdict => ({ status: "note", detail, cure });
const problem = (detail: string, cure: string): Verdict => ({ status: "problem", detail, cure });

const OLDEST = { node: "20.19.0", git: "2.30.0" };

async function versionOfProgram(executable: string, env: Environment): Promise<string | undefined> {
  const options = { env, extendEnv: false, reject: false, stdin: "ignore", timeout: 20_000 } as const;
  return versionIn((await execa(executable, ["--version"], options)).stdout ?? "");
}

const node = () =>
  isOlder(process.versions.node, OLDEST.node)
    ? problem(`It is ${process.versions.node}.`, `Install Node ${OLDEST.node} or later.`)
    : ok(process.versions.node);

async function git({ env }: Settings): Promise<Verdict> {
  const program = systemProgram("git", env);
  const version = program && (await versionOfProgram(program, scrubbed(env)));
  if (version && !isOlder(version, OLDEST.git)) return ok(version);
  return problem(
    version ? `It is ${version}.` : "It is not on PATH, so graphs cannot run.",
    `Install git ${OLDEST.git} or later.`,
  );
}

async function sandbox({ env }: Settings): Promise<Verdict> {
  const reason = await whyNoSandbox(env);
  if (!reason) return ok("Commands are confined.");
  const detail = `There is none: ${reason}. A command that you approve can reach all that you can, Troupe's token and database too, so members with auto ask as with edits.`;
  if (process.platform === "win32") return problem(detail, "Run Troupe in WSL 2.");
  if (process.platform !== "linux") return problem(detail, "Troupe cannot be run inside another sandbox.");
  return problem(
    detail,
    systemProgram("bwrap", env)
      ? "Allow user namespaces. A container's seccomp profile, or Ubuntu's AppArmor, may forbid them."
      : "apt-get install bubblewrap",
  );
}

/** Its addon may be missing, or built for another system. */
async function whySqliteFails(): Promise<string | undefined> {
  try {
    const { DatabaseSync } = await import("@photostructure/sqlite");
    const trial = new DatabaseSync(":memory:");
    trial.exec("create virtual table trial using fts5 (text)");
    trial.close();
    return undefined;
  } catch (error) {
    return clip(messageOf(error), 300);
  }
}

/** It reads the store as it is, and so neither makes nor upgrades one. */
async function database(settings: Settings): Promise<Verdict> {
  const { databaseUrl, home } = settings;
  if (existsSync(home) && !statSync(home).isDirectory())
    return problem(`${home} is not a folder.`, "Correct TROUPE_HOME, or unset it.");
  const unusable = !databaseUrl && (await whySqliteFails());
  if (unusable)
    return problem(`SQLite does not work here: ${unusable}`, "Install Troupe again, or set TROUPE_DATABASE_URL.");
  if (!databaseUrl && !existsSync(sqliteFile(home))) return ok(`SQLite works. The store will be made in ${home}.`);
  const restore = "Stop the host, keep the file, and load a backup into a new TROUPE_HOME with: troupe restore FILE";
  try {
    const { db, engine, version, close } = await connect(settings, false);
    const check = databaseUrl ? sql`select 'ok' as quick_check` : sql`pragma quick_check(1)`;
    const { quick_check: result } = Object((await check.execute(db).finally(close)).rows[0]);
    if (result !== "ok") return problem(`${engine.location} is damaged: ${result}`, restore);
    const isOld = version > 0 && version < latestVersion(engine);
    return ok(`${engine.location}${isOld ? ". It will be backed up and upgraded when it is next opened." : ""}`);
  } catch (error) {
    if (codeOf(error) === "conflict") return problem(messageOf(error), "Install the newer version again.");
    return problem(messageOf(error), databaseUrl ? "Start the server, or correct TROUPE_DATABASE_URL." : restore);
  }
}

/** Whether a key is accepted can be learnt only by using it, which this does not do. */
async function keys(settings: Settings): Promise<Verdict> {
  for (const name of [settings.model, settings.embeddingModel]) {
    const refused = name && (await connectProvider(name, settings).then(() => undefined, messageOf));
    if (refused) return problem(`${name} cannot be used.`, refused);
  }
  const set = Object.values(providerKeys).flatMap((names) => names.filter((name) => settings.env[name]));
  if (set.length > 0) return ok(`Set, but not tried: ${listOf(set)}.`);
  return note("None is set.", "For a hosted model, set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.");
}

/** Any answer will do: no key is sent, and no model is asked. */
const server = (env: Environment, url: string, path: string, variable: string) =>
  outboundFetch(env)(url.replace(/\/+$/, "") + path, {
    method: "HEAD",
    redirect: "manual",
    signal: AbortSignal.timeout(5000),
  }).then(
    () => ok(`${variable} answers.`),
    () => problem(`Nothing answers at ${variable}.`, `Start the server there, or correct ${variable}.`),
  );

async function ollama(settings: Settings): Promise<Verdict> {
  const wanted = [settings.model, settings.embeddingModel].flatMap(
    (name) => /^ollama\/(.+)/.exec(name ?? "")?.[1] ?? [],
  );
  const lack = wanted.length > 0 ? problem : note;
  if (wanted.length === 0 && !mayHaveOllama(settings))
    return note("It is not installed.", "For local models, install it, or set OLLAMA_HOST.");
  const models = await ollamaModels(settings.env);
  if (!models) return lack(`It does not answer at ${ollamaUrl(settings.env)}.`, "Start it with: ollama serve");
  const missing = wanted.find((id) => !models.includes(id) && !models.includes(`${id}:latest`));
  if (missing) return problem(`It does not have ${missing}.`, `ollama pull ${missing}`);
  return models.length > 0 ? ok(clip(listOf(models), 200)) : note("It has no models.", "ollama pull MODEL");
}

async function codingAgent(settings: Settings, name: CodingAgentName): Promise<Verdict> {
  const { install, oldest = "0" } = releases[name];
  const executable = executableOf(settings, name);
  const lack = settings.backend === name ? problem : note;
  if (!isInstalled(settings, executable)) return lack(`${executable} is not installed.`, install);
  const version = await versionOfProgram(executable, cliEnvironment(settings));
  if (!version) return lack(`${executable} does not say its version.`, install);
  if (isOlder(version, oldest)) return lack(`It is ${version}, and ${oldest} or later is needed.`, install);
  const reach =
    name === "acp"
      ? " Its own shell can reach the network and most of your home folder, so with auto it still asks."
      : "";
  return ok(`${version}. Its login was not tried.${reach}`);
}

/** Looks at what Troupe needs of this machine. It changes nothing, and spends nothing. */
export async function runMachineChecks(env: Environment): Promise<Finding[]> {
  let settings: Settings;
  try {
    settings = readSettings(env);
  } catch (error) {
    return [{ check: "settings", ...problem(messageOf(error), "Correct it, or unset it, and run this again.") }];
  }
  const checks = {
    node: node(),
    git: git(settings),
    sandbox: sandbox(settings),
    database: database(settings),
    keys: keys(settings),
    ...(env.TROUPE_URL && { host: server(env, env.TROUPE_URL, "/healthz", "TROUPE_URL") }),
    ...(settings.modelUrl && { "model server": server(env, settings.modelUrl, "/models", "TROUPE_MODEL_URL") }),
    ollama: ollama(settings),
    ...Object.fromEntries(codingAgents.map((name) => [name, codingAgent(settings, name)])),
  };
  return Promise.all(Object.entries(checks).map(async ([check, verdict]) => ({ check, ...(await verdict) })));
}
