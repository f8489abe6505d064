import type { OutsideTool } from "../../tools/tool.ts";
import type { Workspace } from "../../tools/workspace-paths.ts";
import type { Assignment } from "./assignment.ts";
import type { CliRunRecorder } from "./run-recorder.ts";

export interface CliRun extends Assignment {
  /** With no workspace, an empty folder that cannot be edited. */
  place: Workspace;
  canEdit: boolean;
  /** For files that the member must not read. */
  privateFolder: string;
  /** A temporary folder that it may read. */
  scratch: string;
  /** Aborted, with the reason, when the CLI must stop. */
  signal: AbortSignal;
  recorder: CliRunRecorder;
  /** Serves the tools over MCP until the job ends. The CLI alone is meant to call `hidden`. */
  serveTools(hidden?: OutsideTool): { url: string; token: string };
  /** The prompt, after the instructions unless the conversation already holds them as they are now. */
  instructedPrompt(): string;
}

/** Returns the CLI's closing text, once its process has gone. */
export type CodingAgent = (run: CliRun) => Promise<string>;

/** The CLI no longer has the conversation that it was asked to resume. */
export class ConversationGone extends Error {}
