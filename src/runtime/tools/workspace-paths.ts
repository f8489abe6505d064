import { existsSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import { clip, quote } from "../../core/text.ts";
import { hostPathsIn } from "../../workspace/sandbox/protected-paths.ts";
import { failure } from "../turns/early-end.ts";
import { placeOf } from "../turns/seat.ts";
import type { Turn } from "../turns/turn.ts";

export interface Workspace {
  turn: Turn;
  root: string;
  /** The host's state folder, which is closed even when the workspace contains it. */
  home: string;
  /** The journal's step for the coding CLI's call that is being decided. It shows the operator's verdict. */
  step?: string;
}

export function workspaceOf(turn: Turn): Workspace | undefined {
  const { workspace } = turn.input.member;
  if (workspace === null) return undefined;
  try {
    return {
      turn,
      root: placeOf(turn.input, turn.runtime.settings).cwd,
      home: realpathSync.native(turn.runtime.settings.home),
    };
  } catch (error) {
    if (error instanceof Refusal) throw failure("setup", error.message);
    throw failure(
      "setup",
      `Its workspace ${workspace} cannot be opened (${codeOf(error)}). Put it back or set another.`,
    );
  }
}

/** With the spellings that macOS and Windows treat as the same name. */
export const isGitFolder = (part: string) => /^(\.git|git~1)[. ]*(:.*)?$/i.test(part.replace(/\p{Cf}/gu, ""));

/** The real path of a file that the member may read or write. */
export function confine({ turn, root, home }: Workspace, path: string, access: "read" | "write"): string {
  const shown = quote(clip(path, 200));
  const outside = new Refusal("forbidden", `${shown} is outside your workspace.`);
  const given = resolve(root, path);
  // A name with accents has two spellings that look the same, and a model writes only one of them.
  const spellings = /[^\p{ASCII}]/u.test(path)
    ? [given, resolve(root, path.normalize("NFD")), resolve(root, path.normalize("NFC"))]
    : [];
  const written = spellings.find((it) => existsSync(it)) ?? given;
  let real: string;
  try {
    real = realPath(written);
  } catch (error) {
    throw isWithin(root, written)
      ? new Refusal("invalid", `${shown} cannot be followed (${codeOf(error)}).`).because(error)
      : outside;
  }
  if (!isWithin(root, real) || isWithin(home, real)) throw outside;
  if (access === "write" && [written, real].some((route) => relative(root, route).split(sep).some(isGitFolder))) {
    throw new Refusal("forbidden", "No member writes to .git.");
  }
  if (access === "write" && hostPathsIn(turn.runtime.settings, root).some((closed) => isWithin(closed, real)))
    throw new Refusal(
      "forbidden",
      `${shown} is among the files that Troupe itself runs from, which no member writes to.`,
    );
  return real;
}
