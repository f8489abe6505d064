import type { Client } from "@modelcontextprotocol/client";
import { scrubbed } from "../../core/environment.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { McpServer } from "../../core/fields.ts";
import { frame } from "../../core/frame.ts";
import { checkJson } from "../../core/limits.ts";
import { version } from "../../core/package.ts";
import { clip, clipMiddle } from "../../core/text.ts";
import { unpack } from "../../store/columns.ts";
import { tethered } from "../../workspace/processes/tether.ts";
import type { Turn } from "../turn.ts";
import { RESULT_CHARACTERS, type Tool } from "./tool.ts";

async function transportTo(turn: Turn, server: McpServer) {
  if ("url" in server) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } });
  }
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const [command, ...args] = tethered([server.command, ...(server.args ?? [])]);
  const env = { ...scrubbed(turn.runtime.settings.env), ...server.env };
  return new StdioClientTransport({
    command,
    args,
    env,
    cwd: turn.opening.member.workspace ?? undefined,
    stderr: "ignore",
  });
}

async function toolsOf(turn: Turn, client: Client, serverName: string, { allow = [] }: McpServer): Promise<Tool[]> {
  const { signal, runtime } = turn;
  const { tools } = await client.listTools(undefined, { signal });
  return tools.map(({ name: original, description = "", inputSchema }) => {
    const name = `${serverName}__${original.replace(/[^\w-]/g, "_")}`.slice(0, 64);
    async function run(given: unknown, signal: AbortSignal) {
      checkJson(runtime.settings.limits, given);
      const input: Record<string, unknown> = Object(given);
      if (!allow.includes(original) && !allow.includes("*")) {
        await turn.clear(
          { tool: name, input, preview: JSON.stringify(input, null, 2) },
          `call ${original} on ${serverName}`,
          signal,
        );
      }
      const result = await client
        .callTool({ name: original, arguments: input }, { signal, timeout: runtime.settings.commandTimeout })
        .catch((error) => ({ isError: true, content: [{ type: "text", text: messageOf(error) } as const] }));
      const text = result.content
        .map((part) => (part.type === "text" ? part.text : `[${part.type} left out]`))
        .join("\n");
      const framed = frame("tool-result", clipMiddle(text, RESULT_CHARACTERS));
      if (result.isError) throw new Refusal("invalid", framed);
      return framed;
    }
    return { name, description, inputSchema, run };
  });
}

/** Connects to the profile's own MCP servers for the length of one turn. One that is down costs only its tools. */
export async function connectProfileServers(turn: Turn) {
  const { profile } = turn.opening;
  const clients: Client[] = [];
  const tools: Tool[] = [];
  const problems: string[] = [];
  for (const [name, server] of Object.entries(profile ? unpack(profile.mcp_servers) : {})) {
    const client = new (await import("@modelcontextprotocol/client")).Client({ name: "troupe", version });
    clients.push(client);
    try {
      await client.connect(await transportTo(turn, server), { signal: turn.signal });
      tools.push(...(await toolsOf(turn, client, name, server)));
    } catch (error) {
      const problem = `The MCP server ${name} is not available in this turn.`;
      turn.runtime.log.warn({ member: turn.actor.name, cause: clip(messageOf(error), 300) }, problem);
      problems.push(problem);
    }
  }
  return { tools, problems, close: () => Promise.allSettled(clients.map((client) => client.close())) };
}
