import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, resolve, sep } from "node:path";
import { globby } from "globby";
import { executableOf } from "../../core/executables.ts";
import type { Environment } from "../../core/home.ts";
import { shippedPath } from "../../core/package.ts";
import { ancestorsOf, isWithin, realPath } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import { codingAgents } from "../../core/vocabulary.ts";
import { hostPath, systemProgram } from "../processes/programs.ts";

// What members may not read, and what they may not write even where it lies inside their workspace.

/** Under the user's home folder. */
const CREDENTIALS = [
  ...[".ssh", ".gnupg", ".kube", ".docker", ".netrc", ".pgpass"],
  ...[".config/gh", ".git-credentials", ".config/git/credentials"],
  ...[".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"],
];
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

/** What the host starts by name. Each may be a link into a workspace, such as a repository of dotfiles. */
const HOST_PROGRAMS = ["bwrap", "bash", "cat", "perl", "git"];

export const userHome = (env: Environment) => env.HOME ?? homedir();

/** The host's state and the user's credentials. A coding agent that runs in the sandbox needs `keepLogins`. */
export const secretPaths = ({ home, env }: Settings, { keepLogins = false } = {}) =>
  [home, ...[...CREDENTIALS, ...(keepLogins ? [] : LOGINS)].map((path) => join(userHome(env), path))]
    .filter(existsSync)
    .map((path) => realpathSync.native(path));

/** A program in `node_modules/.bin` is a link to some package's file, so the whole of `node_modules` counts. */
const withPackages = (path: string) =>
  ancestorsOf(path).findLast((folder) => basename(folder) === "node_modules") ?? path;

function realPathIfAny(path: string): string[] {
  try {
    return [realPath(path)];
  } catch {
    // Nothing can be loaded through a path that cannot be followed.
    return [];
  }
}

/**
 * Whatever the host loads or starts outside the sandbox: Troupe's files, every folder in which Node looks for its
 * packages, Node itself, the coding CLIs and the folders on PATH. `npx troupe` puts several of them in the workspace.
 */
export function hostCodePaths(settings: Settings): string[] {
  const own = resolve(shippedPath(""));
  const programs = [
    process.execPath,
    ...codingAgents.map((agent) => executableOf(settings, agent)),
    ...HOST_PROGRAMS.flatMap((name) => systemProgram(name, settings.env) ?? []),
  ];
  const paths = [
    ...["dist", "catalog", "package.json"].map((name) => join(own, name)),
    ...[own, ...ancestorsOf(own)].map((folder) => join(folder, "node_modules")),
    ...programs.filter(isAbsolute),
    ...hostPath(settings.env),
  ];
  return [...new Set(paths.flatMap((path) => [path, ...realPathIfAny(path)]).map(withPackages))];
}

/** The parts of a folder that its members must not change. In the folder that holds the worktrees, that is all of those. */
export const hostPathsIn = (settings: Settings, folder: string) =>
  [...hostCodePaths(settings), realPath(settings.worktrees)].filter((path) => isWithin(folder, path));

/** Each `.git` in a folder's top four levels. */
export const gitFoldersIn = async (folder: string) =>
  (
    await globby("**/.git", {
      cwd: folder,
      dot: true,
      deep: 4,
      onlyFiles: false,
      expandDirectories: false,
      followSymbolicLinks: false,
      suppressErrors: true,
      ignore: ["**/node_modules/**", "**/.git/*/**"],
    })
  ).map((path) => join(folder, path.replaceAll("/", sep)));
