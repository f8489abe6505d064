import { type Command, InvalidArgumentError } from "commander";
import { Refusal } from "../../core/errors.ts";
import { announcedHost, type Environment, homeOf } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import type { Connection } from "../client/connection.ts";
import { DEFAULT_PORT, startDetached } from "../service/background.ts";
import { loadEnvironment } from "../service/saved-environment.ts";
import { choicesInWords } from "./first-run.ts";
import { untilSignalled } from "./signals.ts";
import { advise } from "./terminal.ts";

export type StartHost = (options: {
  env: Environment;
  port: number;
  hostname: string;
}) => Promise<{ url: string; settings: Settings; signInLink(then?: string): Promise<string>; stop(): Promise<void> }>;

const LAST_WAIT_MS = 10_000;

/** Time for the last output to be written. */
const EXIT_DELAY_MS = 1000;

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

/** Stops the host, and sees to it that the process ends. */
async function stopWithin(patience: number, stop: () => Promise<void>): Promise<void> {
  const deadline = setTimeout(() => {
    console.error(
      `The host has not stopped within ${Math.round(patience / 1000)} seconds, so it ends now. Its work is taken over as after a crash.`,
    );
    process.exit(1);
  }, patience).unref();
  await stop();
  clearTimeout(deadline);
  // A library may still hold a timer, as the job queue does for up to two minutes after the database was down.
  setTimeout(() => process.exit(), EXIT_DELAY_MS).unref();
}

export async function browse(link: string, print: boolean): Promise<void> {
  console.log(print ? `Sign in with this link, which works once: ${link}` : "Sign in to the web app with: troupe open");
  await (await import("open")).default(link).then(
    (browser) => browser.on("error", () => {}),
    () => {},
  );
}

export function openCommand(program: Command, connection: Connection): void {
  program
    .command("open")
    .description("open the web app, signed in")
    .option("--print", "only print the link")
    .action(async (options) => {
      const { path } = await connection.call("sign_in_link_create", {});
      if (connection.offline) throw new Refusal("conflict", "No host is running. Start one with: troupe serve");
      const link = new URL(path, connection.url()).href;
      if (options.print) console.log(link);
      else await browse(link, true);
    });
}

export function serveCommand(program: Command, _connection: unknown, env: Environment, startHost: StartHost): void {
  program
    .command("serve")
    .description("run the host")
    .option("--port <number>", "0 takes any free port", port, DEFAULT_PORT)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-open", "do not open a browser")
    .option("--detach", "run it in the background, where it outlasts this terminal and is started again if it dies")
    .option("--environment <file>", "take more settings from this file, as troupe service saves them")
    .action(async (options, command) => {
      if (options.environment) Object.assign(env, loadEnvironment(options.environment));
      if (options.detach) {
        const running = announcedHost(homeOf(env));
        const chosen = command.getOptionValueSource("port") === "default" ? undefined : options.port;
        const url = running ?? (await startDetached(env, { port: chosen, hostname: options.host }));
        console.log(`Troupe is ${running ? "already " : ""}serving on ${url}`);
        return advise("Sign in to the web app with troupe open, and stop it with troupe service stop.");
      }
      // A host goes on when its output can no longer be written, as on a full disk. It only loses those lines.
      process.stdout.removeAllListeners("error").on("error", () => {});
      const stopped = untilSignalled();
      // With memory to spare, V8 lets a heap reach four times its live size before it collects. This makes that three.
      (await import("node:v8")).setFlagsFromString("--heap-growing-percent=200");
      const { url, settings, signInLink, stop } = await startHost({
        env: { ...env, TROUPE_HOME: homeOf(env) },
        port: options.port,
        hostname: options.host,
      });
      // The sandbox leaves guard files in the working folder while a command runs. This keeps them out of a workspace.
      process.chdir(settings.home);

      console.log(`Troupe is serving on ${url}`);
      console.log(`State: ${settings.home}${settings.databaseUrl ? ", and PostgreSQL" : ""}`);
      const runsOn = settings.backend === "native" ? settings.model : settings.backend;
      const choices = async () => (await import("../../domain/access/model-choices.ts")).findChoices(settings);
      console.log(runsOn ? `New teams run on: ${runsOn}` : choicesInWords(await choices(), "troupe team create NAME"));
      // A log is no place for a link that signs its reader in.
      if (options.open) await browse(await signInLink(), process.stdout.isTTY);
      else console.log("Sign in to the web app with: troupe open");
      await stopped;
      if (process.stderr.isTTY) advise("Stopping. Running turns get a moment to finish.");
      await stopWithin(settings.drainTimeout + settings.lease + LAST_WAIT_MS, stop);
    });
}
