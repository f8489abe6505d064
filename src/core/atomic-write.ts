import { accessSync, chmodSync, constants, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { newId } from "./id.ts";

/** A reader sees the old file or the new one, and a write that fails leaves the old one whole. The file keeps its mode. */
export function writeAtomically(file: string, text: string): void {
  const before = statSync(file, { throwIfNoEntry: false });
  // A rename would replace even a file that has been made read-only.
  if (before) accessSync(file, constants.W_OK);
  const draft = join(dirname(file), `.${newId("troupe")}`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, text, { flag: "wx", flush: true, mode: before?.mode });
    if (before) chmodSync(draft, before.mode);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
