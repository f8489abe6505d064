import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { Folder } from "../../core/folder.ts";
import { isWithin } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import { clip } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";

/** The real path of a folder that members may be given. */
export function workspacePath({ home }: Settings, path: string): string {
  const refuse = (problem: string) => new Refusal("invalid", `The workspace ${clip(path, 300)} ${problem}.`);
  if (!isAbsolute(path)) throw refuse("must be an absolute path on the host's machine");
  let real: string;
  try {
    real = realpathSync.native(path);
  } catch (error) {
    throw refuse(codeOf(error) === "ENOENT" ? "does not exist" : `cannot be opened (${codeOf(error)})`);
  }
  if (!statSync(real).isDirectory()) throw refuse("is not a folder");
  if (isWithin(realpathSync.native(home), real)) throw refuse("is inside Troupe's own state folder");
  return real;
}

/** For an argument where undefined means "no change" and null means "none". */
export const workspaceChange = (settings: Settings, path: string | null | undefined) =>
  typeof path === "string" ? workspacePath(settings, path) : path;

export function workspaceFolder({ team, settings }: TeamContext): Folder {
  if (!team.workspace)
    throw new Refusal("invalid", `${team.name} has no workspace. Give it one with: troupe team set --workspace.`);
  return new Folder(workspacePath(settings, team.workspace), settings.limits);
}
