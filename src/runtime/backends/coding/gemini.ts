import { existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { ancestorsOf, isWithin, realPath } from "../../../core/paths.ts";
import type { Settings } from "../../../core/settings.ts";
import type { Place } from "../../../workspace/commands/place.ts";
import { userHome } from "../../../workspace/sandbox/protected-paths.ts";
import { hasSandbox } from "../../../workspace/sandbox/sandbox.ts";

// Where Gemini CLI differs from other ACP agents.

export const isGemini = (argv: string[]) => argv.some((word) => /^gemini(-cli)?(@.+|\.js)?$/.test(basename(word)));

/**
 * It connects no MCP server in a folder that it does not trust. In one that it does, it loads the folder's `.gemini` and `.env`,
 * which can name hooks, servers and a model's URL. So it is told to trust the folder only if those can be kept from it.
 */
export async function geminiLaunch({ env }: Settings, { cwd, root }: Place) {
  const home = realPath(userHome(env));
  const hidden = [cwd, ...ancestorsOf(cwd)]
    .filter((folder) => isWithin(root, folder) && folder !== home)
    .flatMap((folder) => [join(folder, ".gemini"), join(folder, ".env")])
    .filter(existsSync)
    .map((path) => realpathSync.native(path));
  const isSafe = hidden.length === 0 || (await hasSandbox(env));
  return { hidden, variables: { GEMINI_CLI_TRUST_WORKSPACE: String(isSafe) } };
}

/** It sends no arguments. A command is the call's title, and an MCP tool is named in its metadata. */
export function describedByGemini(call: ToolCallUpdate): ToolCallUpdate {
  const { mcp } = Object(call._meta?.["gemini-cli"]);
  if (mcp) return { ...call, name: `mcp__${mcp.server_name}__${mcp.tool_name}` };
  if (call.kind !== "execute") return call;
  const [first] = call.content ?? [];
  const details = first?.type === "content" && first.content.type === "text" ? first.content.text : "";
  const workdir = /^\[in (.+?)\]( \(|$| \[background\])/s.exec(details)?.[1];
  return { ...call, name: "run_shell_command", rawInput: { command: call.title, workdir } };
}
