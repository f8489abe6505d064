import { COMMAND_TOOL } from "../../domain/approvals/inbox.ts";
import type { Turn } from "../turns/turn.ts";
import { readAttachment } from "./attachments.ts";
import { checkProcess, runCommand } from "./command.ts";
import { editFile, readFile, writeFile } from "./files.ts";
import { deleteFile, moveFile } from "./moves.ts";
import { findFiles, searchFiles } from "./search.ts";
import type { Tool } from "./tool.ts";
import { fetchPage } from "./web.ts";
import { workspaceOf } from "./workspace-paths.ts";

export function workspaceTools(turn: Turn): Tool[] {
  const workspace = workspaceOf(turn);
  if (!workspace) return [];
  return [readFile, writeFile, editFile, moveFile, deleteFile, findFiles, searchFiles, runCommand, checkProcess].map(
    (tool) => tool(workspace),
  );
}

/** A coding CLI brings its own file tools. */
export const commandTools = (turn: Turn) =>
  workspaceTools(turn).filter((tool) => [COMMAND_TOOL, "check_process"].includes(tool.name));

/** For what comes from outside the team. A lent member has none, since its mail is another team's. */
export const outsideTools = (turn: Turn): Tool[] =>
  turn.input.guest ? [] : [fetchPage({ turn }), readAttachment({ turn })];
