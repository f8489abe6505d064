import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/home.ts";
import { ancestorsOf, isWithin } from "../../core/paths.ts";
import { hostPath } from "../processes/programs.ts";
import type { Confinement } from "./confinement.ts";

// The Linux sandbox. A process may make and use Unix sockets of its own, so the machine's are kept from it by what it can
// see: /run and the temporary folders are empty, and any other socket is covered.

/** How a path, and all below it, looks from inside. `fresh` is an empty folder that can be written. */
type View = "read" | "write" | "fresh" | "hidden";

/** Where a command finds the gateway's sockets. */
export const GATEWAY_FOLDER = "/run/troupe";

/** Where it finds those of its neighbours, and puts its own. */
export const NEIGHBOUR_FOLDER = "/run/troupe-neighbours";

const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

const realPaths = (paths: string[]) => [...new Set(paths.filter(existsSync).map((path) => realpathSync.native(path)))];

/** The entries of a temporary folder that some text names. */
function mentionedIn(folder: string, texts: string[]): string[] {
  const relevant = texts.filter((text) => text.includes(`${folder}/`));
  if (relevant.length === 0) return [];
  const isNamed = (path: string) =>
    relevant.some((text) => text.split(path).some((rest, index) => index > 0 && !/^[\w.-]/.test(rest)));
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() || entry.isFile())
    .map(({ name }) => join(folder, name))
    .filter(isNamed);
}

/** Some systems keep the resolver's settings, folders on PATH or whole disks under /run. */
const neededUnderRun = ({ cwd, mentions }: Confinement, env: Environment) =>
  [...new Set([...realPaths(["/etc/resolv.conf"]), cwd, ...mentions, ...hostPath(env)])].filter(
    (path) => path.startsWith("/run/") && existsSync(path) && !statSync(path).isSocket(),
  );

/** The sockets that have a path and that something on this machine holds open now. */
function machineSockets(env: Environment): string[] {
  const listed = readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  // These two may be served from another network namespace, which the list does not show.
  const named = [env.SSH_AUTH_SOCK, env.DOCKER_HOST?.replace(/^unix:\/\//, "")];
  const paths = new Set([...[...listed].map(([, path]) => path), ...named]);
  return realPaths([...paths].filter((path) => path !== undefined)).filter((path) => statOf(path)?.isSocket());
}

function viewsFor(confinement: Confinement, env: Environment): Map<string, View> {
  const { cwd, writable, readOnly, hidden, mentions } = confinement;
  const views = new Map<string, View>();
  const viewOf = (path: string) =>
    [path, ...ancestorsOf(path)].map((at) => views.get(at)).find((view) => view !== undefined) ?? "read";

  /** A path could be swapped by renaming a folder above it, so each of those becomes a mount point, which cannot be renamed. */
  function protect(path: string, view: View): void {
    if (!existsSync(path) || realpathSync.native(path) !== path) return;
    for (const folder of ancestorsOf(path)) if (viewOf(folder) === "write") views.set(folder, "write");
    for (const inner of views.keys()) if (view === "hidden" && isWithin(path, inner)) views.delete(inner);
    views.set(path, view);
  }

  const temporaries = realPaths(["/tmp", "/var/tmp", tmpdir()]);
  for (const path of temporaries.flatMap((folder) => mentionedIn(folder, [cwd, ...writable, ...mentions])))
    views.set(path, "read");
  for (const path of realPaths([...temporaries, "/run", "/var/run"])) views.set(path, "fresh");
  for (const path of neededUnderRun(confinement, env)) views.set(path, "read");
  for (const path of writable) views.set(path, "write");
  for (const path of readOnly) if (viewOf(path) === "write") protect(path, "read");
  for (const path of [...hidden, ...machineSockets(env)])
    if (viewOf(path) === "read" || viewOf(path) === "write") protect(path, "hidden");
  return views;
}

function mountArguments(path: string, view: View, { temporary }: Confinement): string[] {
  if (view === "write") return ["--bind", path, path];
  if (view === "fresh") return path === "/tmp" && temporary ? ["--bind", temporary, path] : ["--tmpfs", path];
  if (view === "hidden") return statOf(path)?.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  return statOf(path)?.isSymbolicLink()
    ? ["--symlink", realpathSync.native(path), path]
    : ["--ro-bind-try", path, path];
}

/** Bubblewrap's arguments, up to the program that it is to run. */
export function bubblewrapArguments(confinement: Confinement, env: Environment): string[] {
  const { cwd, network, gatewayFolder, neighbourFolder } = confinement;
  // A mount hides what was mounted below it earlier, so the outer ones go first.
  const views = [...viewsFor(confinement, env)].sort(([a], [b]) => a.length - b.length);
  return [
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...views.flatMap(([path, view]) => mountArguments(path, view, confinement)),
    ...(gatewayFolder ? ["--ro-bind", gatewayFolder, GATEWAY_FOLDER] : []),
    ...(neighbourFolder ? ["--bind", neighbourFolder, NEIGHBOUR_FOLDER] : []),
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", ...(network === "all" ? [] : ["--unshare-net"])],
    ...["--cap-drop", "ALL", "--chdir", cwd],
  ];
}
