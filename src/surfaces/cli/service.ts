import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Command, OptionValues } from "commander";
import { SECOND } from "../../core/clock.ts";
import { scrubbed } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { announcedHost, announcement, homeOf } from "../../core/home.ts";
import { builtFile } from "../../core/package.ts";
import { listOf, quote } from "../../core/text.ts";
import type { Connection } from "../client/connection.ts";
import { DEFAULT_PORT, logFile, stopHost, untilServing } from "../service/background.ts";
import type { ServiceManager } from "../service/managers.ts";
import { runAll, serviceManager } from "../service/managers.ts";
import { savedEnvironmentFile, saveEnvironment } from "../service/saved-environment.ts";
import { allTeams } from "./implied-names.ts";
import { number, repeated, subcommand } from "./input.ts";
import { port } from "./serve.ts";
import { printable, report } from "./terminal.ts";

const INSTEAD = "This works anywhere: troupe serve --detach";

const LONGEST_START_MS = 30 * SECOND;

/** The manager, if the service that it has is this state folder's. */
function installedManager(env: Environment): ServiceManager | undefined {
  const manager = serviceManager(env);
  return manager && existsSync(manager.file) && existsSync(savedEnvironmentFile(env)) ? manager : undefined;
}

/** The variables that teams take from the host's environment. */
async function passedOnByTeams(connection: Connection): Promise<string[]> {
  const teams = await allTeams(connection);
  return teams.flatMap(({ env }) => Object.keys(env).filter((name) => env[name] === null));
}

async function install(connection: Connection, env: Environment, options: OptionValues): Promise<void> {
  const manager = serviceManager(env);
  if (!manager) throw new Refusal("invalid", `This system has neither systemd nor launchd. ${INSTEAD}`);
  const text = manager.render({
    argv: [
      process.execPath,
      builtFile("main.js"),
      "serve",
      "--no-open",
      "--port",
      String(options.port),
      "--environment",
      savedEnvironmentFile(env),
    ],
    variables: scrubbed(env),
    folder: homeOf(env),
    log: logFile(env),
  });
  if (options.print) return console.log(text.trimEnd());
  const unset = (options.env ?? []).find((name: string) => env[name] === undefined);
  if (unset)
    throw new Refusal(
      "invalid",
      `--env takes the name of a variable that is set in this shell, and ${quote(unset.split("=")[0])} is not.`,
    );

  const wasInstalled = existsSync(manager.file);
  const saved = saveEnvironment(env, [...(options.env ?? []), ...(await passedOnByTeams(connection))]);
  mkdirSync(dirname(manager.file), { recursive: true });
  writeFileSync(manager.file, text);
  console.log(`Wrote ${manager.file}, which holds no key.`);
  console.log(`Saved from this shell in ${savedEnvironmentFile(env)}, which only you can read: ${listOf(saved)}.`);
  console.log("After changing any of them, install again.");

  // A host that is running is left alone unless the manager is there to take over from it.
  const absent = await runAll(manager.probe, env);
  if (absent) throw new Refusal("unavailable", `The service was not started, because ${absent}. ${INSTEAD}`);
  if (wasInstalled) await runAll(manager.stop, env);
  await stopHost(env);
  const problem = await runAll(manager.start, env);
  const until = Date.now() + LONGEST_START_MS;
  const url = problem ? undefined : await untilServing(env, () => Date.now() > until);
  if (!url)
    throw new Refusal(
      "unavailable",
      `The service has not started${problem ? `, because ${problem}` : ". See: troupe service logs"}`,
    );
  console.log(`Troupe is serving on ${url}. ${manager.advice}`);
}

async function stop(env: Environment): Promise<boolean> {
  const wasRunning = announcedHost(homeOf(env)) !== undefined;
  const manager = installedManager(env);
  if (manager) await runAll(manager.stop, env);
  await stopHost(env);
  return wasRunning;
}

async function showLogs(env: Environment, { lines, follow = false }: OptionValues): Promise<void> {
  const { execa } = await import("execa");
  const [program, ...args] = installedManager(env)?.logs?.(lines, follow) ?? [];
  if (program && !(await execa(program, args, { stdio: "inherit", reject: false })).failed) return;
  if (!existsSync(logFile(env)))
    throw new Refusal("not-found", "There is no log. Only a host that runs in the background keeps one.");
  if (follow) await execa("tail", ["-n", String(lines), "-F", logFile(env)], { stdio: "inherit", reject: false });
  else console.log(printable(readFileSync(logFile(env), "utf8").trimEnd().split("\n").slice(-lines).join("\n")));
}

export function serviceCommands(program: Command, connection: Connection, env: Environment): void {
  const service = program.command("service").description("keep the host running, with systemd or launchd");

  service
    .command("install")
    .description("start the host now and at each login, with this shell's settings and keys")
    .option("--port <number>", "the port to listen on", port, DEFAULT_PORT)
    .option(
      "--env <name>",
      "one more variable of this shell's to give it, such as an MCP server's key; repeat it",
      repeated,
    )
    .option("--print", "only print the unit or agent")
    .action((options) => install(connection, env, options));

  subcommand(service, "status", "say whether a host is running, and whether the service is installed").action(
    (options) => {
      const host = announcement(homeOf(env));
      const status = {
        running: host !== undefined,
        url: host?.url ?? null,
        pid: host?.pid ?? null,
        installed: installedManager(env)?.file ?? null,
      };
      report(options, status, ({ installed }) =>
        [
          host ? `A host is serving on ${host.url} (process ${host.pid}).` : "No host is running.",
          installed
            ? `The service is installed: ${installed}`
            : "The service is not installed, so no host starts at login.",
        ].join("\n"),
      );
    },
  );

  service
    .command("logs")
    .description("print the log of a host that runs in the background")
    .option("-n, --lines <count>", "how many of the latest", number, 100)
    .option("-f, --follow", "go on printing")
    .action((options) => showLogs(env, options));

  service
    .command("stop")
    .description("stop the host, however it was started")
    .action(async () => console.log((await stop(env)) ? "Stopped the host." : "No host is running."));

  service
    .command("uninstall")
    .description("stop the service, and remove it and its saved keys; teams and their work stay")
    .action(async () => {
      const manager = installedManager(env);
      if (!manager) return console.log("The service is not installed.");
      await runAll(manager.stop, env);
      await runAll(manager.forget, env);
      for (const file of [manager.file, savedEnvironmentFile(env)]) rmSync(file, { force: true });
      console.log("Removed the service, and the keys that were saved for it.");
    });
}
