import { existsSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type GitFolders, readPlainFile } from "./git-folders.ts";

interface PrivateGit {
  /** The repository that it borrows from, and the path by which it reaches that one's common folder. */
  source: GitFolders;
  origin: string;
  /** A commit, or with `ref: ` before it a branch. */
  head: string;
  /** It leaves out the same files as the source's checkout does. */
  isSparse: boolean;
  /** More files, by their paths in the git folder. */
  files?: Record<string, string | Buffer | undefined>;
  /** More lines for its settings. */
  settings?: string[];
}

/** Where git-crypt and transcrypt keep what their filters need. */
const FILTER_FOLDERS = ["git-crypt", "crypt"];

const include = (path: string) => ["[include]", `path = "${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`];

const settingsOf = ({ commonDir }: GitFolders) => readPlainFile(join(commonDir, "config"))?.toString() ?? "";

/** A partial clone lacks the files outside its sparse checkout, so no checkout of it can have them. */
export const isPartialClone = (source: GitFolders) => /^\s*promisor\s*=\s*true/im.test(settingsOf(source));

/**
 * Makes a git folder that reads the source's objects through alternates and has the source's settings. It holds no hard
 * link, so nothing that is written in it reaches the source.
 */
export async function makePrivateGit(gitDir: string, options: PrivateGit): Promise<void> {
  const { source, origin, head, isSparse, settings = [] } = options;
  const { commonDir } = source;
  const isSha256 = /^\s*objectformat\s*=\s*sha256/im.test(settingsOf(source));
  const config = [
    ...include(join(origin, "config")),
    ...include(
      join(
        source.gitDir.replace(commonDir, () => origin),
        "config.worktree",
      ),
    ),
    ...["[core]", `repositoryformatversion = ${Number(isSha256)}`, "bare = false", "fsmonitor = false"],
    ...(isSparse ? [] : ["sparseCheckout = false", "[index]", "sparse = false"]),
    ...(isSha256 ? ["[extensions]", "objectformat = sha256"] : []),
    // Git LFS finds the source's files through the alternates. One that the user never downloaded stays a pointer.
    ...["[lfs]", "storage = lfs", "skipdownloaderrors = true"],
    ...settings,
  ];
  const files = {
    HEAD: `${head}\n`,
    config: `${config.join("\n")}\n`,
    "objects/info/alternates": `${join(origin, "objects")}\n`,
    shallow: readPlainFile(join(commonDir, "shallow")),
    "info/exclude": readPlainFile(join(commonDir, "info", "exclude")),
    "info/attributes": readPlainFile(join(commonDir, "info", "attributes")),
    "info/sparse-checkout": isSparse ? readPlainFile(join(source.gitDir, "info", "sparse-checkout")) : undefined,
    ...options.files,
  };
  for (const folder of ["refs/heads", "refs/tags", "objects/pack", "hooks", "info"])
    await mkdir(join(gitDir, folder), { recursive: true });
  for (const folder of FILTER_FOLDERS)
    if (existsSync(join(commonDir, folder))) await symlink(join(origin, folder), join(gitDir, folder), "junction");
  for (const [name, content] of Object.entries(files)) {
    if (content === undefined) continue;
    await mkdir(dirname(join(gitDir, name)), { recursive: true });
    await writeFile(join(gitDir, name), content);
  }
}
