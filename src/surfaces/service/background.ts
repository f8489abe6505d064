import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { basename, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { MINUTE, SECOND } from "../../core/clock.ts";
import { pick } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { announcedHost, announcement, homeOf, makeHome } from "../../core/home.ts";
import { builtFile } from "../../core/package.ts";
import { clipMiddle } from "../../core/text.ts";
import type { Connection } from "../client/connection.ts";

export const DEFAULT_PORT = 7411;

const LOOK_EVERY_MS = 50;

/** A first start may migrate a large store. */
const LONGEST_START_MS = 5 * MINUTE;

export const logFile = (env: Environment) => join(homeOf(env), "host.log");

/** The usual port if it is free, and otherwise any. */
async function freePort(hostname: string): Promise<number> {
  const probe = createServer();
  await once(probe.listen(DEFAULT_PORT, hostname), "listening").catch(() =>
    once(probe.listen(0, hostname), "listening"),
  );
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Waits until a host serves the state folder. `hasGivenUp` ends the wait early. */
export async function untilServing(env: Environment, hasGivenUp: () => boolean): Promise<string | undefined> {
  for (const until = Date.now() + LONGEST_START_MS; Date.now() < until; await setTimeout(LOOK_EVERY_MS)) {
    const url = announcedHost(homeOf(env));
    if (url || hasGivenUp()) return url;
  }
  return undefined;
}

/** Starts a host that outlasts this terminal, with this environment. Returns its URL once it serves. */
export async function startDetached(
  env: Environment,
  { port, hostname = "127.0.0.1" }: { port?: number | undefined; hostname?: string } = {},
): Promise<string> {
  const [home, log] = [homeOf(env), logFile(env)];
  makeHome(home);
  appendFileSync(log, "", { mode: 0o600 });
  const logged = statSync(log).size;
  const serve = [
    builtFile("main.js"),
    "serve",
    "--no-open",
    "--host",
    hostname,
    "--port",
    String(port ?? (await freePort(hostname))),
  ];
  const supervisor = spawn(process.execPath, [builtFile("surfaces/service/supervisor.child.js"), log, ...serve], {
    env: { ...env, ...absolutePaths(env) },
    cwd: home,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  supervisor.unref();
  let endedAt = Infinity;
  supervisor.on("exit", () => {
    endedAt = Date.now();
  });
  // Another command may have started a host at the same moment, which then has the store.
  const said = () => readFileSync(log).subarray(logged).toString();
  const url = await untilServing(
    env,
    () =>
      Date.now() - endedAt >
      (/Another host is already|already in use/.test(said()) && port === undefined ? 10 * SECOND : 0),
  );
  if (!url)
    throw new Refusal("unavailable", `The host did not start. ${clipMiddle(said().trim(), 2000)}\nIts log is ${log}`);
  return url;
}

/** A host in the background starts in another folder, where a relative path would mean something else. */
export function absolutePaths(env: Environment): Environment {
  const paths = pick(env, /^TROUPE_(WORKTREES|(CLAUDE|CODEX)_BIN)$/);
  const resolved = Object.entries(paths).map(([name, path]) => [
    name,
    name.endsWith("_BIN") && basename(path) === path ? path : path && resolve(path),
  ]);
  return { ...Object.fromEntries(resolved), TROUPE_HOME: homeOf(env) };
}

/** For commands that give a team work. A host that is named by TROUPE_URL is somebody else's to start. */
export async function ensureHost(connection: Connection, env: Environment): Promise<void> {
  if (connection.url()) return;
  const url = await startDetached(env);
  console.error(`Started a host in the background, on ${url}. Stop it with: troupe service stop`);
}

/** Asks this state folder's host to stop, and waits until it has. False if there is none. */
export async function stopHost(env: Environment): Promise<boolean> {
  const host = announcement(homeOf(env));
  // A killed host's id may have passed to some other process, so a host must answer at its address.
  const isHost =
    host &&
    (await fetch(`${host.url}/healthz`, { signal: AbortSignal.timeout(10 * SECOND) }).then(
      ({ headers }) => headers.get("content-type")?.includes("json"),
      () => false,
    ));
  if (!host || !isHost) return false;
  process.kill(host.pid, "SIGTERM");
  while (announcement(homeOf(env))?.pid === host.pid) await setTimeout(LOOK_EVERY_MS);
  return true;
}
