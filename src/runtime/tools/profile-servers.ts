import { messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { unpack } from "../../store/columns.ts";
import type { Turn } from "../turns/turn.ts";
import { portableName } from "./mcp/portable.ts";
import { serverTool } from "./mcp/server-tools.ts";
import type { Tool } from "./tool.ts";

/** Providers take 64 characters, and a coding CLI puts `mcp__team__` first. */
const NAME_CHARACTERS = { native: 64, cli: 53 };

/** Connects to the profile's own MCP servers for the length of one turn. One that is down costs only its tools. */
export async function connectProfileServers(turn: Turn) {
  const { profile, member } = turn.input;
  const enabled = Object.entries(profile ? unpack(profile.mcp_servers) : {}).filter(([, { disabled }]) => !disabled);
  const opened = await Promise.all(
    enabled.map(async ([serverName, server]) => {
      const connection = new (await import("./mcp/connection.ts")).ServerConnection(turn, server);
      const listed = await connection.open().catch(messageOf);
      return { turn, serverName, connection, allow: server.allow ?? [], listed };
    }),
  );
  const close = () => Promise.allSettled(opened.map(({ connection }) => connection.close()));

  const tools = new Map<string, Tool>();
  const problems: string[] = [];
  const most = NAME_CHARACTERS[member.backend === "native" ? "native" : "cli"];
  try {
    for (const { listed, ...source } of opened) {
      if (typeof listed === "string") {
        problems.push(`The MCP server ${source.serverName} is not available in this turn.`);
        await turn.warn(`The MCP server ${source.serverName} could not be reached: ${quote(listed)}.`);
        continue;
      }
      for (const tool of listed) {
        const name = portableName(`${source.serverName}__${tool.name}`, most, tools);
        tools.set(name, serverTool(source, tool, name));
      }
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { tools: [...tools.values()], problems, close };
}
