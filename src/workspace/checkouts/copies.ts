import { constants, existsSync } from "node:fs";
import { copyFile, lstat, mkdir, readlink, rm, symlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { realPath } from "../../core/paths.ts";
import { nulTerminated } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { withPrivateGit } from "./user-checkout.ts";

const INCLUDE_FILE = ".worktreeinclude";

/** The untracked files that these globs name, and the ignored ones that a `.worktreeinclude` names. */
export async function filesToCopy(repository: Repository, prefix: string, globs: readonly string[]): Promise<string[]> {
  const lists = [...new Set(["", prefix])].filter((at) => existsSync(join(repository.folders.root, at, INCLUDE_FILE)));
  if (globs.length === 0 && lists.length === 0) return [];
  const paths = await withPrivateGit(repository, async (git) => {
    const others = ["ls-files", "-z", "--others"];
    const magic = { env: { GIT_LITERAL_PATHSPECS: "0" } };
    const patterns = globs
      .flatMap((glob) => [glob, `${glob}/**`])
      .map((glob) => prefix.replace(/[\\*?[]/g, "\\$&") + glob);
    const named =
      globs.length > 0 ? await git.list([...others, "--", ...patterns.map((it) => `:(glob)${it}`)], magic) : [];
    if (lists.length === 0) return named;
    const listed = await git.list([...others, "--ignored", `--exclude-per-directory=${INCLUDE_FILE}`]);
    const ignored = await git.ask(["check-ignore", "-z", "--stdin"], { ...magic, input: nulTerminated(listed) });
    return [...named, ...(ignored?.split("\0").slice(0, -1) ?? [])];
  });
  return [...new Set(paths)].filter((path) => !path.endsWith("/"));
}

/**
 * Copies files such as `.env` from the user's checkout to another. No link is followed on either side: one in the user's is
 * copied as a link, and the sandbox then decides whether it can be read.
 */
export async function copyFiles(repository: Repository, paths: string[], folder: string): Promise<void> {
  for (const path of paths) {
    const [from, to] = [join(repository.folders.root, path), join(folder, path)];
    if ([from, to].some((file) => realPath(dirname(file)) !== dirname(file))) continue;
    await mkdir(dirname(to), { recursive: true });
    await rm(to, { force: true });
    if ((await lstat(from)).isSymbolicLink()) await symlink(resolve(dirname(from), await readlink(from)), to);
    else await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }
}

/** The ignored files of the user's checkout that look like settings, and that another checkout lacks. */
export const ignoredSettingsFiles = (repository: Repository, prefix: string, folder: string) =>
  withPrivateGit(repository, async (git) => {
    const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", prefix || "."];
    const likeSettings = /(^|\/)(\.env(\.[^/]+)?|\.npmrc|[^/]*\.local(\.\w+)?)$/;
    return (await git.list(args)).filter((path) => likeSettings.test(path) && !existsSync(join(folder, path)));
  });
