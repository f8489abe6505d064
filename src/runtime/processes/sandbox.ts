import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { globby } from "globby";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { scrubbed } from "./environment.ts";
import type { Argv } from "./tether.ts";

export interface Confinement {
  /** The workspace: the only place, with the scratch folder, that can be written. */
  root: string;
  /** The host's state folder. */
  home: string;
  network: boolean;
}

/** Under the user's home folder. */
const CREDENTIALS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config/gcloud", ".config/gh"],
  ...[".netrc", ".git-credentials", ".pgpass", ".claude", ".claude.json", ".codex", ".gemini", ".local/share/opencode"],
];

const load = async () => (await import("@anthropic-ai/sandbox-runtime")).SandboxManager;

async function wrap(
  command: string,
  filesystem: { denyRead: string[]; allowWrite: string[]; denyWrite: string[] },
  network: boolean,
) {
  // Used without `initialize`, the library starts no proxy: an empty list of domains then means no network at all.
  const offline = network ? {} : { network: { allowedDomains: [], deniedDomains: [] } };
  const manager = await load();
  const wrapped = await manager.wrapWithSandbox(command, undefined, { filesystem, ...offline });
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
  found ||= await probe(env).catch(() => false);
  return found;
}

export async function sandboxed(
  command: string,
  { root, home, network }: Confinement,
  scratch: string,
  env: Environment,
) {
  if (/[*?[\]]/.test(root + home)) {
    throw new Refusal(
      "invalid",
      "The sandbox cannot confine a workspace or state folder with *, ?, [ or ] in its path.",
    );
  }
  const repositories = await globby("**/.git", {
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
  const credentials = CREDENTIALS.map((path) => join(env.HOME ?? homedir(), path)).filter(existsSync);
  return wrap(
    command,
    { denyRead: [home, ...credentials], allowWrite: [root, scratch], denyWrite: repositories },
    network,
  );
}
