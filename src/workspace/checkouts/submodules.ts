import { existsSync, realpathSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { asBytes, asText, GITLINK } from "../git/changes.ts";
import type { Git } from "../git/git.ts";
import { gitFoldersAt } from "../git/git-folders.ts";
import { Repository } from "../git/repository.ts";
import { BYTES, gitlinksIn, type Index, setEntries } from "./snapshot.ts";

/** Whether a path is a folder with no link on the way to it. A member can replace any part of it by one. */
export const isRealFolder = (path: string) => existsSync(`${path}/`) && realpathSync.native(path) === path;

/** The user's own copy of a submodule, if they have one. */
export function submoduleSource({ machine, folders }: Repository, path: string): Repository | undefined {
  const [root, kept] = [join(folders.root, path), join(folders.commonDir, "modules", path)];
  const source =
    (isRealFolder(root) && gitFoldersAt(root)) ||
    (existsSync(join(kept, "HEAD")) && { root, gitDir: kept, commonDir: kept });
  return source ? new Repository(machine, source) : undefined;
}

async function isPublished(inner: Git, source: Repository | undefined, commit: string): Promise<boolean> {
  if (await source?.hasCommit(commit)) return true;
  return Boolean(await inner.ask(["for-each-ref", "--count=1", "--contains", commit, "refs/remotes"]));
}

async function filesUnder(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const inner = entry.isDirectory() ? await filesUnder(join(folder, entry.name)) : [undefined];
    const name = asBytes(entry.name);
    files.push(...inner.slice(0, 1000).map((path) => (path ? `${name}/${path}` : name)));
  }
  return files;
}

interface SubmoduleWork {
  /** Files that were changed inside submodules. */
  changed: string[];
  /** Submodules that were moved to a commit which exists nowhere else. */
  unpublished: string[];
}

/**
 * Stages what can be merged of the work on submodules: adding one, removing one, or moving one to a commit that others can
 * get. Returns the rest, which belongs to another repository.
 */
export async function stageSubmodules(git: Git, repository: Repository, hostIndex: Index, memberIndex: Index) {
  const folder = git.place.workTree ?? "";
  const work: SubmoduleWork = { changed: [], unpublished: [] };
  const all = new Map([...gitlinksIn(memberIndex), ...gitlinksIn(hostIndex)]);
  if (all.size === 0) return work;
  const declared = await git.ask(["config", "-z", "--file", ".gitmodules", "--get-regexp", "\\.path$"], BYTES);

  for (const [path, { id }] of all) {
    const [isDeclared, place] = [declared?.includes(`\n${path}\0`), join(folder, asText(path))];
    const wasThere = hostIndex.get(path)?.mode === GITLINK;
    if (!isDeclared && memberIndex.size > 0 && memberIndex.get(path)?.mode !== GITLINK) {
      await setEntries(git, [{ mode: "0", id, path }]);
      continue;
    }
    // One that `git add` took in by accident is left for the caller to find, as a repository inside the folder.
    if (!isRealFolder(place) || !(wasThere || isDeclared)) continue;

    const inner = git.with({ gitDir: join(place, ".git"), workTree: place, env: {} });
    const head = existsSync(join(place, ".git")) ? await inner.resolve("HEAD") : undefined;
    const status = head && (await inner.list(["status", "--porcelain", "-z", "--no-renames", "-uall"], BYTES));
    const files = status ? status.map((line) => line.slice(3)) : await filesUnder(place);
    work.changed.push(...files.map((file) => `${path}/${file}`));
    if (!head || (wasThere && head === id)) continue;
    if (await isPublished(inner, submoduleSource(repository, asText(path)), head))
      await setEntries(git, [{ mode: GITLINK, id: head, path }]);
    else work.unpublished.push(path);
  }
  return work;
}
