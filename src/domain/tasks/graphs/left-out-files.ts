import { lstatSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../../core/lists.ts";
import { plural, someOf } from "../../../core/text.ts";
import type { UnsavedWork, Work } from "../../../workspace/checkouts/work.ts";
import { readPlainFile } from "../../../workspace/git/git-folders.ts";

// A file that a member wrote is merged, or it is named as left out. These are the rules for the ones that cannot be merged.

/** Where tools keep what they can make again. */
const TOOL_OUTPUT = new RegExp(
  [
    "(^|/)(node_modules|__pycache__|\\.venv|\\.tox|\\.gradle|\\.next|\\.turbo|\\.nyc_output|\\.\\w*_?cache|[^/]+\\.egg-info)/",
    "^(target|coverage)/",
    "(^|/)(\\.eslintcache|\\.coverage|\\.DS_Store|[^/]+\\.tsbuildinfo)$",
  ].join("|"),
);

export const byHand = (paths: string[]) => paths.filter((path) => !TOOL_OUTPUT.test(path));

/** Where tools keep what only saves them time, or what they report. No check passes because of these. */
const CACHE = new RegExp(
  [
    "(^|/)(node_modules/\\.(cache|vite|vite-temp|vitest)|__pycache__|\\.(pytest|mypy|ruff)_cache|\\.nyc_output)/",
    "(^|/)(\\.eslintcache|\\.coverage|\\.DS_Store|[^/]+\\.tsbuildinfo)$",
  ].join("|"),
);

export const isCache = (path: string) => CACHE.test(path);

/** Whether the member's folder holds nothing of its making but the work and caches. */
export const holdsOnlyWork = ({ ignored, generated, inSubmodules, nestedRepositories }: Omit<Work, "tree">) =>
  ignored.every(isCache) && generated.length + inSubmodules.length + nestedRepositories.length === 0;

/** A few files are named. Of many, as a build makes, and of caches, only the folder is. */
function filesInWords(paths: string[]): string {
  const folderOf = (path: string) => {
    const found = TOOL_OUTPUT.exec(path);
    return found ? path.slice(0, found.index + found[0].length) : path.replace(/\/.*/s, "/");
  };
  const groups = groupBy([...new Set([...byHand(paths), ...paths])], folderOf);
  const names = [...groups].flatMap(([folder, files]) => {
    if (files.every(isCache)) return folder;
    return files.length > 8 ? `${folder} (${plural(files.length, "file")}, such as ${files[0]})` : files;
  });
  return someOf(names, 20);
}

export const ignoredInWords = (ignored: string[]) =>
  ignored.length > 0 ? `Git ignores these, so they are left out: ${filesInWords(ignored)}.` : undefined;

const generatedInWords = (generated: string[]) =>
  generated.length > 0 ? `Setup or a check wrote these, so they are left out: ${filesInWords(generated)}.` : undefined;

/** What sends work back before its check, since the check would pass on files that cannot be merged. */
export function whyNotMergeable(work: Work, { hasChanges }: { hasChanges: boolean }): string | undefined {
  const { inSubmodules, nestedRepositories, newlyIgnored, generated } = work;
  const reasons = [
    inSubmodules.length > 0 &&
      `These changes are inside a submodule, which is another repository, so they cannot be merged: ${filesInWords(inSubmodules)}. Undo them, or if the task needs them call task_blocked.`,
    nestedRepositories.length > 0 &&
      `These folders are git repositories of their own, so their files cannot be merged: ${someOf(nestedRepositories)}. Remove the .git in each, or the folder.`,
    !hasChanges &&
      byHand(newlyIgnored).length > 0 &&
      `Nothing would be merged. ${ignoredInWords(byHand(newlyIgnored))} If one belongs in the repository, change .gitignore, or add it with git add -f.`,
    !hasChanges &&
      work.hasStagedGenerated &&
      `Nothing would be merged. ${generatedInWords(generated)} If one belongs in the repository, run touch on it.`,
  ];
  return reasons.filter(Boolean).join(" ") || undefined;
}

export function leftOutInWords({ ignored, inSubmodules, nestedRepositories, generated }: Work): string | undefined {
  const paths = [...inSubmodules, ...nestedRepositories, ...ignored];
  const unmergeable =
    paths.length > 0 && `Left out, since git ignores them or they are in another repository: ${filesInWords(paths)}.`;
  return [unmergeable, generatedInWords(generated)].filter(Boolean).join(" ") || undefined;
}

/** Why the folder of a task that was to change no files must stay. */
export function whyKeptUnmerged(changed: string[], { ignored }: Work, folder: string): string | undefined {
  const paths = [...changed, ...byHand(ignored)];
  if (paths.length === 0) return undefined;
  return `The task was to change no files, so these are not merged: ${filesInWords(paths)}. They are kept in ${folder}.`;
}

const COMPARED_BYTES = 16 * 1024 * 1024;

/** Whether setup or a check made the same file in another checkout. */
function isMadeAgain(path: string, folder: string, other: string): boolean {
  const [size, otherSize] = [folder, other].map((root) => lstatSync(join(root, path), { throwIfNoEntry: false })?.size);
  if (size === undefined || size !== otherSize || size > COMPARED_BYTES) return false;
  const [ours, theirs] = [folder, other].map((root) => readPlainFile(join(root, path)));
  return ours !== undefined && theirs !== undefined && ours.equals(theirs);
}

/** Why a merged attempt's folder must stay. `trial` is the checkout in which the merge was checked. */
export function whyKept(unsaved: UnsavedWork, folder: string, trial: string): string | undefined {
  const { changed, refs, inSubmodules, nestedRepositories, ignored } = unsaved;
  const hasFiles =
    inSubmodules.length + nestedRepositories.length > 0 ||
    byHand(ignored).some((path) => !isMadeAgain(path, folder, trial));
  const holds = [
    hasFiles && "the files that were left out",
    changed.length > 0 && "changes that were made after it was handed in",
    refs.length > 0 && `commits that are only there, on ${someOf(refs)}`,
  ].filter(Boolean);
  return holds.length > 0 ? `Its folder, ${folder}, is kept for ${holds.join(" and ")}.` : undefined;
}
