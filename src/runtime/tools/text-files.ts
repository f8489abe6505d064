import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { pastLimit } from "../../core/limits.ts";
import type { ToolOutput } from "../turns/turn.ts";
import { mediaOutput } from "./tool.ts";
import type { Workspace } from "./workspace-paths.ts";

const CAUSES: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is spent",
  EACCES: "permission is denied",
  EEXIST: "it exists",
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

function readBytes({ turn, root }: Workspace, file: string): Buffer | undefined {
  const name = relative(root, file) || ".";
  const { limits } = turn.runtime.settings;
  return onDisk(name, () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Refusal("invalid", `${name} is not a file. List a folder with find_files.`);
    if (stats.size > limits.file) throw pastLimit(limits, "file", name);
    return readFileSync(file);
  });
}

/** A text file, or undefined if there is none. Unless `isUtf8`, its odd bytes are read as U+FFFD and it cannot be written back. */
export function readText(workspace: Workspace, file: string) {
  const bytes = readBytes(workspace, file);
  if (bytes?.includes(0)) throw new Refusal("invalid", `${relative(workspace.root, file)} is not UTF-8 text.`);
  return bytes && { text: bytes.toString(), isUtf8: isUtf8(bytes) };
}

/** A picture or a PDF, as a result to show. Undefined for any other file. */
export function readMedia(workspace: Workspace, file: string): ToolOutput | undefined {
  const bytes = readBytes(workspace, file);
  return bytes && mediaOutput(relative(workspace.root, file), bytes);
}
