import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { ancestorsOf, isWithin, realPath } from "../../core/paths.ts";

/** Where a checkout keeps its repository. All paths are real. */
export interface GitFolders {
  root: string;
  /** Holds its HEAD and index. */
  gitDir: string;
  /** Holds its objects, refs and settings. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

/** The content of an ordinary file. A member may have put a link there, to have the host read a secret for it. */
export function readPlainFile(path: string): Buffer | undefined {
  const isPlain = lstatSync(path, { throwIfNoEntry: false })?.isFile() && realpathSync.native(path) === path;
  return isPlain ? readFileSync(path) : undefined;
}

/** Follows one of the small files in which git keeps a path. */
function pathIn(folder: string, file: string): string | undefined {
  const written = readPlainFile(join(folder, file))
    ?.toString()
    .replace(/^gitdir: /, "")
    .trim();
  const path = written && resolve(folder, written);
  return path && existsSync(path) ? realpathSync.native(path) : undefined;
}

/** A member can write a `.git` where there was none. It must not lead the host to write in some other repository. */
function belongsElsewhere({ root, gitDir, commonDir }: GitFolders): boolean {
  if (isWithin(root, commonDir)) return false;
  if (gitDir === commonDir) {
    const config = String(readPlainFile(join(gitDir, "config")));
    const checkout = /^\s*worktree\s*=\s*"?(.+?)"?\s*$/im.exec(config)?.[1];
    if (checkout) return realPath(resolve(gitDir, checkout)) !== root;
    return basename(gitDir) === ".git" || /^\s*bare\s*=\s*true/im.test(config);
  }
  return isWithin(root, gitDir) || (pathIn(gitDir, "gitdir") ?? join(root, ".git")) !== join(root, ".git");
}

/** Undefined unless this very folder is the top of a checkout. */
export function gitFoldersAt(root: string): GitFolders | undefined {
  const dotGit = join(root, ".git");
  if (!existsSync(dotGit)) return undefined;
  const gitDir = statSync(dotGit).isDirectory() ? realpathSync.native(dotGit) : pathIn(root, ".git");
  if (!gitDir || !existsSync(join(gitDir, "HEAD"))) return undefined;
  const folders = { root, gitDir, commonDir: pathIn(gitDir, "commondir") ?? gitDir };
  return belongsElsewhere(folders) ? undefined : folders;
}

/** The checkouts that hold a folder, nearest first. */
export const checkoutsAround = (folder: string) =>
  [folder, ...ancestorsOf(folder)].flatMap((at) => gitFoldersAt(at) ?? []);

export const notARepository = (workspace: string) =>
  new Refusal(
    "invalid",
    existsSync(workspace)
      ? `The workspace ${workspace} is not a git repository. Run git init there, and commit.`
      : `The workspace ${workspace} is gone. If it has moved, say where to with: troupe team set --workspace.`,
  );
