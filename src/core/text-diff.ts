import { createPatch, FILE_HEADERS_ONLY } from "diff";

/** A unified diff. If the texts are too unlike to compare quickly, it is the new text. */
export const textDiff = (name: string, before: string, after: string) =>
  createPatch(name, before, after, undefined, undefined, { timeout: 500, headerOptions: FILE_HEADERS_ONLY }) ?? after;
