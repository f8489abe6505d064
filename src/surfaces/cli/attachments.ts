import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { codeOf, Refusal } from "../../core/errors.ts";
import { defaultLimits, pastLimit } from "../../core/limits.ts";
import type { Connection } from "../client/connection.ts";
import { repeated } from "./input.ts";

export const ATTACH_FLAG = [
  "--attach <file>",
  "a screenshot, log or document for the members; repeat it for more",
  repeated,
] as const;

/** The host has the limit, which its owner may have raised. A file past this is not even read. */
const UNSENDABLE_BYTES = 100 * 1024 * 1024;

async function contentOf(path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).size > UNSENDABLE_BYTES) throw pastLimit(defaultLimits, "attachment", path);
    return await readFile(path);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal("invalid", `Cannot read ${path} (${codeOf(error)}).`).because(error);
  }
}

/** Uploads the files, and returns their ids. With none it returns nothing, so that a host without attachments takes the call. */
export async function uploadAll(connection: Connection, project_id: string, paths: string[] | undefined) {
  if (!paths) return undefined;

  const ids = [];
  for (const path of paths) {
    const content_base64 = (await contentOf(path)).toString("base64");
    ids.push((await connection.call("attachment_add", { project_id, name: basename(path), content_base64 })).id);
  }
  return ids;
}
