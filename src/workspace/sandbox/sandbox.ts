import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { globby } from "globby";
import { scrubbed } from "../../core/environment.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import type { Argv } from "../processes/tether.ts";

export interface Confinement {
  /** The workspace: the only place, with the scratch folder, that can be written. */
  root: string;
  /** The host's state folder. */
  home: string;
  network: boolean;
}

/** Under the user's home folder. */
const CREDENTIALS = [".ssh", ".gnupg", ".kube", ".docker", ".config/gh", ".netrc", ".git-credentials", ".pgpass"];
/** The credentials that a coding agent may need for its model. */
const LOGINS = [
  ".aws",
  ".azure",
  ".config/gcloud",
  ".claude",
  ".claude.json",
  ".codex",
  ".gemini",
  ".local/share/opencode",
];

const inHome = (env: Environment, paths: string[]) =>
  paths.map((path) => join(env.HOME ?? homedir(), path)).filter(existsSync);

const load = async () => (await import("@anthropic-ai/sandbox-runtime")).SandboxManager;

async function wrap(
  command: string,
  filesystem: { denyRead: string[]; allowWrite: string[]; denyWrite: string[] },
  network: boolean,
) {
  // Used without `initialize`, the library starts no proxy: an empty list of domains then means no network at all.
  const offline = network ? {} : { network: { allowedDomains: [], deniedDomains: [] } };
  const manager = await load();
  const attempt = () => manager.wrapWithSandbox(command, undefined, { filesystem, ...offline });
  // It gives `which` one second to find bash. A host that was suspended meanwhile overruns that, hence the second try.
  const wrapped = await attempt().catch(attempt);
  return { argv: ["/bin/sh", "-c", wrapped] as Argv, cleanUp: () => manager.cleanupAfterCommand() };
}

async function probe(env: Environment): Promise<boolean> {
  if (process.platform !== "linux" && process.platform !== "darwin") return false;
  const { argv, cleanUp } = await wrap("true", { denyRead: [], allowWrite: [], denyWrite: [] }, false);
  const [file, ...args] = argv;
  const { failed } = await execa(file, args, { env: scrubbed(env), extendEnv: false, reject: false });
  cleanUp();
  return !failed;
}

let found = false;

/** Being installed is not enough: containers and some distributions forbid the namespaces that it needs. */
export async function hasSandbox(env: Environment): Promise<boolean> {
  found ||= await probe(env).catch(async (error) => {
    // A look for bash that only ran out of time is no reason to run a command unconfined.
    if (messageOf(error).includes("'bash' not found") && !(await execa("which", ["bash"], { reject: false })).failed)
      throw error;
    return false;
  });
  return found;
}

/** What no command may read: the host's state, and the user's credentials. */
export const secretPaths = (home: string, env: Environment) => [home, ...inHome(env, [...CREDENTIALS, ...LOGINS])];

async function repositoriesIn({ root, home }: Pick<Confinement, "root" | "home">): Promise<string[]> {
  if (/[*?[\]]/.test(root + home)) {
    throw new Refusal(
      "invalid",
      "The sandbox cannot confine a workspace or state folder with *, ?, [ or ] in its path.",
    );
  }
  return globby("**/.git", {
    cwd: root,
    absolute: true,
    dot: true,
    deep: 4,
    onlyFiles: false,
    expandDirectories: false,
    followSymbolicLinks: false,
    suppressErrors: true,
    ignore: ["**/node_modules/**", "**/.git/*/**"],
  });
}

export async function sandboxed(command: string, confinement: Confinement, scratch: string, env: Environment) {
  const { root, home, network } = confinement;
  const denyWrite = await repositoriesIn(confinement);
  return wrap(command, { denyRead: secretPaths(home, env), allowWrite: [root, scratch], denyWrite }, network);
}

export const shellWord = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * For a whole agent that has no sandbox of its own. It needs the network, its login and its own files, wherever in the
 * user's home those are, so this keeps it only from the host's state, other credentials, .git, and a workspace that it may
 * not edit.
 */
export async function fenced(argv: Argv, place: { root: string; home: string; readOnly: boolean }, env: Environment) {
  const { root, home, readOnly } = place;
  const allowWrite = [env.HOME ?? homedir(), env.TMPDIR ?? tmpdir(), root];
  const denyWrite = readOnly ? [root] : await repositoriesIn(place);
  return wrap(
    `exec ${argv.map(shellWord).join(" ")}`,
    { denyRead: [home, ...inHome(env, CREDENTIALS)], allowWrite, denyWrite },
    true,
  );
}
