import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { pastLimit } from "../../core/limits.ts";
import type { Workspace } from "./workspace-paths.ts";

const CAUSES: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is spent",
  EACCES: "permission is denied",
  EROFS: "the disk is read-only",
};

/** Turns the system's refusals, such as a full disk, into words for the model. */
export function onDisk<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const code = codeOf(error);
    if (error instanceof Refusal || !code) throw error;
    throw new Refusal("invalid", `The system refused ${name} (${CAUSES[code] ?? code}). Nothing was changed.`).because(
      error,
    );
  }
}

/** A text file, or undefined if there is none. Unless `isUtf8`, its odd bytes are read as U+FFFD and it cannot be written back. */
export function readText({ turn, root }: Workspace, file: string) {
  const name = relative(root, file) || ".";
  const { limits } = turn.runtime.settings;
  return onDisk(name, () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Refusal("invalid", `${name} is not a file. List a folder with find_files.`);
    if (stats.size > limits.file) throw pastLimit(limits, "file", name);
    const bytes = readFileSync(file);
    if (bytes.includes(0)) throw new Refusal("invalid", `${name} is not UTF-8 text.`);
    return { text: bytes.toString(), isUtf8: isUtf8(bytes) };
  });
}
