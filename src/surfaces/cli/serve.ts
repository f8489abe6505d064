import { type Command, InvalidArgumentError } from "commander";
import { type Environment, homeOf } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";

export type StartHost = (options: {
  env: Environment;
  port: number;
  hostname: string;
}) => Promise<{ url: string; settings: Settings; stop(): Promise<void> }>;

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

export function serveCommand(program: Command, env: Environment, startHost: StartHost): void {
  program
    .command("serve")
    .description("run the host")
    .option("--port <number>", "0 takes any free port", port, 7411)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-open", "do not open a browser")
    .action(async (options) => {
      const stopped = new Promise((resolve) => {
        for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
      });
      const { url, settings, stop } = await startHost({
        env: { ...env, TROUPE_HOME: homeOf(env) },
        port: options.port,
        hostname: options.host,
      });
      // The sandbox leaves guard files in the working folder while a command runs. This keeps them out of a workspace.
      process.chdir(settings.home);

      console.log(`Troupe is serving on ${url}`);
      console.log(`State: ${settings.home}${settings.databaseUrl ? ", and PostgreSQL" : ""}`);
      console.log(`Default model: ${settings.model ?? "none. Set TROUPE_MODEL, or give a team one with --model."}`);
      await stopped;
      await stop();
    });
}
