import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "./errors.ts";
import { newId } from "./id.ts";

/** Writes the text to a draft beside the file, for `publish` to put in its place. */
function viaDraft(file: string, text: string, mode: number | undefined, publish: (draft: string) => void): void {
  const draft = join(dirname(file), `.${newId("troupe")}`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, text, { flag: "wx", flush: true, mode });
    publish(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A reader sees the old file or the new one, and a write that fails leaves the old one whole. The file keeps its mode. */
export function writeAtomically(file: string, text: string): void {
  const before = statSync(file, { throwIfNoEntry: false });
  // A rename would replace even a file that has been made read-only.
  if (before) accessSync(file, constants.W_OK);
  viaDraft(file, text, before?.mode, (draft) => {
    if (before) chmodSync(draft, before.mode);
    renameSync(draft, file);
  });
}

/** Some file systems, such as exFAT, have no hard links. There a reader may catch the file while it is being copied. */
function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    copyFileSync(from, to, constants.COPYFILE_EXCL);
  }
}

/** A reader sees no file or a whole one. If another process creates the file first, its text stands. */
export function createAtomically(file: string, text: string, mode: number): void {
  try {
    viaDraft(file, text, mode, (draft) => linkOrCopy(draft, file));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
