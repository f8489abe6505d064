import { existsSync, mkdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import type { Place } from "../commands/place.ts";
import type { GitFolders } from "../git/git-folders.ts";

/** Where the parts of a private checkout lie. */
export interface Layout {
  /** The files, with a `.git` that is the member's own. */
  folder: string;
  /** The outermost checkout, if this is a submodule of one. Otherwise it is `folder`. */
  top: string;
  /** Beside the folder, and closed to the member: the host's record, the host's git folder, and the link to the origin. */
  state: string;
}

export function layoutOf(path: string): Layout {
  const folder = join(realPath(dirname(path)), basename(path));
  return { folder, top: folder, state: join(dirname(folder), ".state", basename(folder)) };
}

export const submoduleLayout = ({ folder, top, state }: Layout, path: string): Layout => ({
  folder: join(folder, path),
  top,
  state: join(state, "modules", digest(path).slice(0, 16)),
});

/** A checkout reaches the user's repository through this one link, so that it can follow when that is moved. */
export function linkOrigin({ state }: Layout, { commonDir }: GitFolders): string {
  const link = join(state, "origin");
  if (existsSync(link) && readlinkSync(link) === commonDir) return link;
  mkdirSync(state, { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(commonDir, link, "junction");
  return link;
}

/** Where commands run in a checkout whose workspace is at `prefix`. They can write all of it, as a monorepo's tools need. */
export function placeIn(layout: Layout, prefix: string, source: GitFolders | undefined): Place {
  const { folder, state } = layout;
  const cwd = resolve(folder, prefix);
  if (!existsSync(folder)) throw new Refusal("conflict", `The task's folder ${folder} is gone.`);
  if (!isWithin(folder, realPath(cwd)))
    throw new Refusal("forbidden", `${cwd} has become a link that leads elsewhere.`);
  mkdirSync(cwd, { recursive: true });
  const borrows = source ? [state, linkOrigin(layout, source), source.root, source.commonDir] : [state];
  return { cwd: realpathSync.native(cwd), root: folder, ownsGit: true, borrows };
}
