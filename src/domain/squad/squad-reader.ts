import type { Folder, Skipped } from "../../core/folder.ts";
import { inThread } from "../../core/threads.ts";
import type { TeamContext } from "../kernel/context.ts";
import { allMemberNames } from "../teams/members.ts";
import type { ExportedFiles } from "./exported-files.ts";
import { exportsOf } from "./exported-files.ts";
import type { InboxFile } from "./inbox-import.ts";
import type { Squad } from "./squad-folder.ts";
import type { Reading } from "./squad-reader.worker.ts";

/** Parsing a large ledger takes seconds, so it is done in a thread. What the thread skips is noted in `workspace`. */
async function read<Found>(context: TeamContext, workspace: Folder, exported?: ExportedFiles): Promise<Found> {
  const { root, limits } = workspace;
  const reading: Reading = { root, limits, exported, memberNames: await allMemberNames(context) };
  const { found, skipped } = await inThread<{ found: Found; skipped: Skipped }>(
    "domain/squad/squad-reader.worker.js",
    reading,
  );
  for (const { path, reason } of skipped) workspace.skip(path, reason);
  return found;
}

export const loadSquad = async (context: TeamContext, workspace: Folder) =>
  read<Squad>(context, workspace, await exportsOf(context));

export const loadInbox = (context: TeamContext, workspace: Folder) => read<InboxFile[]>(context, workspace);
