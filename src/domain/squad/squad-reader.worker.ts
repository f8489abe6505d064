import { Folder } from "../../core/folder.ts";
import type { Limits } from "../../core/limits.ts";
import { answerParent } from "../../core/threads.ts";
import type { ExportedFiles } from "./exported-files.ts";
import { readInbox, rosterOf } from "./inbox-import.ts";
import { readSquad } from "./squad-folder.ts";

export interface Reading {
  root: string;
  limits: Limits;
  memberNames: string[];
  /** Without it, only the inbox is read. */
  exported?: ExportedFiles;
}

answerParent(({ root, limits, memberNames, exported }: Reading) => {
  const workspace = new Folder(root, limits);
  const found = exported ? readSquad(workspace, memberNames, exported) : readInbox(workspace, rosterOf(memberNames));
  return { found, skipped: workspace.skipped };
});
