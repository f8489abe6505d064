import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { scrubbed } from "../../core/environment.ts";
import type { Environment } from "../../core/home.ts";
import { builtFile } from "../../core/package.ts";
import type { Machine } from "../machine.ts";
import type { BridgePlan } from "../network/bridge.child.ts";
import type { Gateway } from "../network/gateway.ts";
import { gatewayVariables, hostProxyVariables } from "../network/proxy-variables.ts";
import { systemProgram } from "../processes/programs.ts";
import type { Argv } from "../processes/tether.ts";
import { GATEWAY_FOLDER, NEIGHBOUR_FOLDER } from "../sandbox/bubblewrap.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { hasSandbox, sandboxed } from "../sandbox/sandbox.ts";
import { teamCaches } from "./caches.ts";
import { type TeamVariables, teamVariables, type Variables, withVariables } from "./environment.ts";
import { fileRules, type Place, usesPnpm } from "./place.ts";

export interface ShellCommand {
  command: string;
  place: Place;
  teamId: string;
  env: TeamVariables;
  /** The hosts that it may reach. */
  network: readonly string[] | "all";
  /** Where the background processes that it may reach have their sockets. One that is such a process has a `name` there. */
  neighbours?: BridgePlan["neighbours"];
}

/** A command, ready to be started. */
export interface Launch {
  argv: Argv;
  env: Variables;
  gateway?: Gateway;
  /** All that the command prints comes on standard output, so standard error is the sandbox's own. */
  joinsOutput?: boolean;
}

function shellFor(command: string, env: Environment): Argv {
  if (process.platform === "win32") return ["powershell.exe", "-NoProfile", "-Command", command];
  return [systemProgram("bash", env) ?? "/bin/sh", "-c", command];
}

/** Node hands a child sockets for its output, and on Linux `> /dev/stderr` cannot open one. This gives it a real pipe. */
function throughPipe(argv: Argv, env: Environment): Argv {
  const bash = systemProgram("bash", env);
  return bash ? [bash, "--norc", "-o", "pipefail", "-c", '"$@" | cat', "bash", ...argv] : argv;
}

const joiningOutput = (argv: Argv): Argv => ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...argv];

function unconfinedLaunch({ settings: { env: host } }: Machine, { command, env }: ShellCommand): Launch {
  const variables = { ...scrubbed(host), ...hostProxyVariables(host), CI: "1", ...teamVariables(env, host) };
  return withVariables(shellFor(command, host), variables, host);
}

async function sandboxedLaunch({ settings }: Machine, request: ShellCommand, scratch: string): Promise<Launch> {
  const { command, place, teamId, network } = request;
  const { env: host } = settings;
  const isLinux = process.platform === "linux";
  const [temporary, gatewayFolder] = [join(scratch, "tmp"), isLinux ? join(scratch, "net") : undefined];
  for (const folder of [temporary, gatewayFolder]) if (folder) await mkdir(folder);
  const caches = await teamCaches(settings, teamId, { usesPnpm: usesPnpm(place, command) });
  const rules = await fileRules(settings, place);
  // Maven splits its options at spaces, so it reaches its cache by a path that has none.
  await symlink(caches.maven, join(temporary, ".m2"));

  const gateway =
    network === "all" || network.length === 0
      ? undefined
      : await (await import("../network/gateway.ts")).openGateway(network, host, gatewayFolder);
  const proxies = network === "all" ? hostProxyVariables(host) : gateway ? gatewayVariables(gateway.proxyPort) : {};
  const TMPDIR = isLinux ? "/tmp" : temporary;
  const own = teamVariables(request.env, host);
  const variables: Variables = {
    ...scrubbed(host),
    ...caches.variables,
    ...{ TMPDIR, TMP: TMPDIR, TEMP: TMPDIR, CI: "1" },
    ...proxies,
    ...own,
  };
  const options = { MAVEN_OPTS: `-Dmaven.repo.local=${TMPDIR}/.m2/repository`, GRADLE_OPTS: "" };
  for (const [name, first] of Object.entries(options)) {
    const all = [first, proxies[name], own[name]].filter(Boolean).join(" ");
    if (all) variables[name] = all;
  }

  const { argv, env } = withVariables(shellFor(command, host), variables, host);
  // Only Linux gives each command a loopback of its own, and not to one that has the whole network.
  const neighbours = isLinux && network !== "all" ? request.neighbours : undefined;
  const plan: BridgePlan = {
    gateway: gateway && { folder: GATEWAY_FOLDER, ports: gateway.ports },
    neighbours: neighbours && { ...neighbours, folder: NEIGHBOUR_FOLDER },
  };
  const bridged: Argv =
    isLinux && (gateway || neighbours)
      ? [process.execPath, builtFile("workspace/network/bridge.child.js"), JSON.stringify(plan), ...argv]
      : argv;
  const confinement: Confinement = {
    ...rules,
    writable: [...rules.writable, ...caches.folders],
    mentions: [...rules.mentions, ...Object.values(variables)],
    temporary,
    network: network === "all" ? "all" : "loopback",
    gatewayFolder: gateway && gatewayFolder,
    neighbourFolder: neighbours?.folder,
  };
  const confined = await sandboxed(isLinux ? joiningOutput(bridged) : bridged, confinement, host, {
    isStrict: true,
  }).catch((error) => {
    gateway?.close();
    throw error;
  });
  return { argv: isLinux ? throughPipe(confined, host) : confined, env, gateway, joinsOutput: isLinux };
}

/** `scratch` is an empty folder that lasts as long as the command. */
export const launchFor = async (machine: Machine, request: ShellCommand, scratch: string): Promise<Launch> =>
  (await hasSandbox(machine.settings.env))
    ? sandboxedLaunch(machine, request, scratch)
    : unconfinedLaunch(machine, request);
