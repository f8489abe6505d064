import { COMMAND_TOOL } from "../../domain/approvals/inbox.ts";
import type { Turn } from "../turns/turn.ts";
import { runCommand } from "./command.ts";
import { editFile, readFile, writeFile } from "./files.ts";
import { findFiles, searchFiles } from "./search.ts";
import type { Tool } from "./tool.ts";
import { workspaceOf } from "./workspace-paths.ts";

export function workspaceTools(turn: Turn): Tool[] {
  const workspace = workspaceOf(turn);
  if (!workspace) return [];
  return [readFile, writeFile, editFile, findFiles, searchFiles, runCommand].map((tool) => tool(workspace));
}

/** A coding CLI brings its own file tools. */
export const commandTools = (turn: Turn) => workspaceTools(turn).filter((tool) => tool.name === COMMAND_TOOL);
