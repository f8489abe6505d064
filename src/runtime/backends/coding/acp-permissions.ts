import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import { Refusal } from "../../../core/errors.ts";
import { hasSandbox } from "../../../workspace/sandbox/sandbox.ts";
import { approveCommand, commandIn, UNCONFINED } from "../../tools/command.ts";
import { confine } from "../../tools/workspace-paths.ts";
import type { CliRun } from "./coding-agent.ts";
import { SERVER } from "./turn-tool-server.ts";

const AGENTS_SHELL = "It runs in the agent's own shell, which can reach the network and write in your home folder.";

/** Agents name an MCP tool in their own ways: `team_X`, `mcp__team__X`, `X (team MCP Server)`. */
export function isTeamTool({ tools }: CliRun, { kind, name, title }: ToolCallUpdate): boolean {
  const spelling = new RegExp(`^(?:(?:mcp_+)?${SERVER}[_./]+(\\S+)|(\\S+) \\(${SERVER} MCP Server\\))$`);
  const [, before, after] = spelling.exec(name ?? title ?? "") ?? [];
  return (kind ?? "other") === "other" && tools.some((tool) => tool.name === (before ?? after));
}

function pathsOf({ locations, content, rawInput }: ToolCallUpdate): string[] {
  const { filePath, filepath, file_path, path } = Object(rawInput);
  const diffs = (content ?? []).flatMap((part) => (part.type === "diff" ? part.path : []));
  const named = [filePath, filepath, file_path, path].filter((value) => typeof value === "string");
  return [...(locations ?? []).map((location) => location.path), ...diffs, ...named];
}

export const textOf = ({ content }: ToolCallUpdate) =>
  (content ?? [])
    .map((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : ""))
    .join("\n")
    .trim();

interface PermissionRequest {
  call: ToolCallUpdate;
  /** Whether the agent has mentioned this call before. Some requests of OpenCode's belong to no call, so no result follows. */
  isAnnounced: boolean;
  options: RequestPermissionRequest["options"];
}

async function permit(run: CliRun, { call, isAnnounced }: PermissionRequest): Promise<void> {
  const { turn, place, signal, recorder } = run;
  if (isTeamTool(run, call) || call.kind === "think") return;
  const writes = call.kind === "edit" || call.kind === "delete" || call.kind === "move";
  if (call.kind === "switch_mode" || (writes && !run.canEdit))
    throw new Refusal("forbidden", "This member may not do that.");
  const paths = pathsOf(call);
  for (const path of paths) confine(place, path, writes ? "write" : "read");
  if (call.kind === "search" || ((writes || call.kind === "read") && paths.length > 0)) return;

  // An agent may ask before it reports that the call has started.
  if (isAnnounced) recorder.recordCall(call.toolCallId, call.name ?? "tool", call.rawInput);
  const step = await recorder.stepOf(call.toolCallId);
  const { command, workdir = "." } = Object(call.rawInput);
  if (call.kind === "execute" && typeof command === "string") {
    const warning = (await hasSandbox(turn.runtime.settings.env)) ? AGENTS_SHELL : UNCONFINED;
    return approveCommand({ ...place, step }, commandIn(place, String(workdir), command.trim()), warning, signal);
  }
  const hasInput = Object.keys(Object(call.rawInput)).length > 0;
  const input = { title: call.title, input: hasInput ? call.rawInput : textOf(call) || undefined };
  await turn.requireApproval(
    { tool: call.kind ?? "other", input, preview: JSON.stringify(input, null, 2) },
    `use ${call.title}`,
    signal,
    step,
  );
}

/** Only ever "once": an "always" would be remembered by the agent, out of the operator's sight. */
export async function answerPermission(run: CliRun, request: PermissionRequest): Promise<RequestPermissionResponse> {
  const kind = await permit(run, request).then(
    () => "allow_once",
    (error) => {
      if (error instanceof Refusal) return "reject_once";
      throw error;
    },
  );
  const optionId = request.options.find((option) => option.kind === kind)?.optionId;
  return { outcome: optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
}
