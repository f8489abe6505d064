import { rmSync } from "node:fs";
import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Command } from "commander";
import { scrubbed } from "../../core/environment.ts";
import type { Environment } from "../../core/home.ts";
import { typed } from "../../core/text.ts";
import { Connection } from "../client/connection.ts";
import { browse, port, type StartHost } from "./serve.ts";
import { untilSignalled } from "./signals.ts";
import { paint } from "./terminal.ts";
import { watch } from "./watch.ts";

const BANNER = "This is a demo. The model is scripted. The host, git and the tests are real.";
const PAUSE_MS = 1500;

const narrate = (text: string) => console.log(paint("green", `\n${text}\n`));

/** None of the user's settings, keys, state or git configuration reaches the demo's host. */
const environmentIn = (folder: string, env: Environment, modelUrl: string): Environment => ({
  ...scrubbed(env),
  PATH: [dirname(process.execPath), env.PATH].join(delimiter),
  HOME: folder,
  USERPROFILE: folder,
  TROUPE_HOME: join(folder, "state"),
  TROUPE_MODEL: "compatible/scripted",
  TROUPE_MODEL_URL: modelUrl,
  TROUPE_BANNER: BANNER,
  TROUPE_DRAIN_TIMEOUT: "0",
  TROUPE_LOG: "error",
});

async function play(
  folder: string,
  given: Environment,
  startHost: StartHost,
  options: { port: number; open: boolean; fast?: boolean; exit?: boolean },
) {
  const stopped = untilSignalled();
  const { makeTeam, direct, makeRepository, TEAM } = await import("../demo/director.ts");
  const model = await (await import("../demo/model.ts")).startScriptedModel(options.fast ? 0 : PAUSE_MS);
  const env = environmentIn(folder, given, model.url);
  const workspace = join(folder, TEAM);
  const over = new AbortController();
  let [host, watching]: [Awaited<ReturnType<StartHost>>?, Promise<void>?] = [];
  try {
    await makeRepository(workspace, env);
    host = await startHost({ env, port: options.port, hostname: "127.0.0.1" });
    const connection = new Connection({ ...env, TROUPE_URL: host.url });
    await makeTeam(connection, workspace);
    Object.assign(model.scripts, (await import("../demo/script.ts")).story());

    narrate(`${BANNER}\nIt works in ${workspace}, which is removed when it ends.`);
    console.log(`Troupe is serving on ${host.url}`);
    const link = await host.signInLink(`/projects/${TEAM}`);
    if (options.open) await browse(link, true);
    else console.log(`Sign in with this link, which works once: ${link}`);
    watching = watch(connection, TEAM, { signal: over.signal });

    const narrateAndPause = async (text: string) => {
      narrate(text);
      await setTimeout(options.fast ? 0 : 3 * PAUSE_MS, undefined, { signal: over.signal });
    };
    const played = direct(connection, narrateAndPause).then(async () => {
      const decisions = (await connection.call("decision_list", { project_id: TEAM })).items.map(({ title }) => title);
      narrate(
        `The work is on main, and the team has recorded a decision: ${decisions.join("; ")}.\nNow frontend has a question for you.`,
      );
      if (options.exit) return;
      const [question] = (await connection.call("approval_list", {})).items;
      const troupe = `TROUPE_HOME=${typed(env.TROUPE_HOME ?? "")} node ${typed(process.argv[1] ?? "")}`;
      const answer = `${troupe} question answer ${question?.id} "Your answer"`;
      if (question) console.log(`Answer it in the web app, or in another terminal:\n  ${answer}`);
      console.log("Ctrl+C ends the demo.");
      await stopped;
    });
    await Promise.race([played, stopped]);
  } finally {
    over.abort();
    await watching?.catch(() => {});
    await host?.stop();
    model.stop();
  }
}

export function demoCommand(program: Command, _connection: unknown, env: Environment, startHost: StartHost): void {
  program
    .command("demo")
    .description("watch a team with a scripted model build something; it needs no key")
    .option("--port <number>", "0 takes any free port", port, 0)
    .option("--no-open", "do not open a browser")
    .option("--fast", "do not pause for reading")
    .option("--exit", "stop once the team has asked its question")
    .action(async (options) => {
      const folder = await realpath(await mkdtemp(join(tmpdir(), "troupe-demo-")));
      // The sandbox leaves guard files in the working folder while a command runs.
      process.chdir(folder);
      process.once("exit", () => {
        process.chdir(tmpdir());
        rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      });
      await play(folder, env, startHost, options);
    });
}
