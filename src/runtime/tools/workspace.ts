import { unlessRefused } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { COMMAND_TOOL } from "../../domain/approvals/inbox.ts";
import type { Turn } from "../turn.ts";
import { runCommand } from "./command.ts";
import { confine, workspaceOf } from "./confine.ts";
import { editFile, readFile, readText, writeFile } from "./files.ts";
import { findFiles, searchFiles } from "./search.ts";
import type { Tool } from "./tool.ts";

export function workspaceTools(turn: Turn): Tool[] {
  const workspace = workspaceOf(turn);
  if (!workspace) return [];
  return [readFile, writeFile, editFile, findFiles, searchFiles, runCommand].map((tool) => tool(workspace));
}

/** A coding CLI brings its own file tools. */
export const commandTools = (turn: Turn) => workspaceTools(turn).filter((tool) => tool.name === COMMAND_TOOL);

const GUIDE_CHARACTERS = 32_000;

/** AGENTS.md and CLAUDE.md. The host reads them itself, because a CLI that is told to distrust a repository does not. */
export function repositoryGuide(turn: Turn): string {
  const workspace = workspaceOf(turn);
  if (!workspace) return "";
  const texts = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"].map((name) =>
    unlessRefused(() => readText(workspace, confine(workspace, name, "read")))
      ?.replaceAll("\r\n", "\n")
      .trim(),
  );
  return clip([...new Set(texts)].filter(Boolean).join("\n\n"), GUIDE_CHARACTERS);
}
