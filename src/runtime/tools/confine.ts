import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { clip, quote } from "../../core/text.ts";
import { failure } from "../outcome.ts";
import type { Turn } from "../turn.ts";

export interface Workspace {
  turn: Turn;
  root: string;
  /** The host's state folder, which is closed even when the workspace contains it. */
  home: string;
}

export function workspaceOf(turn: Turn): Workspace | undefined {
  const { workspace } = turn.opening.member;
  if (workspace === null) return undefined;
  try {
    return { turn, root: realpathSync.native(workspace), home: realpathSync.native(turn.runtime.settings.home) };
  } catch (error) {
    throw failure(
      "setup",
      `Its workspace ${workspace} cannot be opened (${codeOf(error)}). Put it back or set another.`,
    );
  }
}

/** Follows links as far as the path exists. A link to nowhere throws, since writing through it would make its target. */
function realPath(path: string): string {
  const missing: string[] = [];
  let existing = path;
  while (!lstatSync(existing, { throwIfNoEntry: false })) {
    missing.unshift(basename(existing));
    existing = dirname(existing);
  }
  return join(realpathSync.native(existing), ...missing);
}

/** With the spellings that macOS and Windows treat as the same name. */
const isGitFolder = (part: string) => /^(\.git|git~1)[. ]*(:.*)?$/i.test(part.replace(/\p{Cf}/gu, ""));

/** The real path of a file that the member may read or write. */
export function confine({ root, home }: Workspace, path: string, access: "read" | "write"): string {
  const shown = quote(clip(path, 200));
  const outside = new Refusal("forbidden", `${shown} is outside your workspace.`);
  const written = resolve(root, path);
  let real: string;
  try {
    real = realPath(written);
  } catch (error) {
    throw isWithin(root, written) ? new Refusal("invalid", `${shown} cannot be followed (${codeOf(error)}).`) : outside;
  }
  if (!isWithin(root, real) || isWithin(home, real)) throw outside;
  if (access === "write" && [written, real].some((route) => relative(root, route).split(sep).some(isGitFolder))) {
    throw new Refusal("forbidden", "No member writes to .git.");
  }
  return real;
}
