import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { Refusal } from "./errors.ts";
import type { McpServer } from "./mcp-servers.ts";

// Reads the MCP settings of Claude Code, Claude Desktop, Cursor, VS Code, Windsurf, Cline, Gemini CLI, Zed and OpenCode.

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => value instanceof Object && !Array.isArray(value);

function parseWithComments(text: string, name: string): Fields {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return Object(value);
  const line = text.slice(0, first.offset).split("\n").length;
  throw new Refusal("invalid", `${name} is not valid JSON: ${printParseErrorCode(first.error)} in line ${line}.`);
}

/** OpenCode writes `{env:NAME}`. */
const withPlaceholders = (value: unknown) => String(value).replace(/(?<!\$)\{env:(\w+)\}/g, "$${$1}");

/** Gemini CLI and Copilot also write `$NAME`. Only in these values can that not be meant for a shell. */
const valuesOf = (fields: unknown) =>
  isFields(fields)
    ? Object.fromEntries(
        Object.entries(fields)
          .filter(([, value]) => value !== null)
          .map(([key, value]) => [key, withPlaceholders(value).replace(/(?<=^| )\$([A-Z_][A-Z\d_]*)$/, "$${$1}")]),
      )
    : fields;

function serverFrom(written: Fields) {
  // Zed once nested the command with its arguments.
  const flat = isFields(written.command) ? { ...written, ...written.command, command: written.command.path } : written;
  const { command, args, env, environment, envFile, env_file, cwd, url, serverUrl, httpUrl, headers, ...more } =
    flat as Fields;
  const { type, transport, transportType, disabled, enabled, allow, path: _, ...ignored } = more;
  const [program, ...words] = [command, args]
    .flat()
    .filter((word) => word !== undefined && word !== null)
    .map(withPlaceholders);
  const address = httpUrl ?? serverUrl ?? url;
  const kind = String(type ?? transport ?? transportType).toLowerCase();
  const isRemote = Boolean(address) && (!command || /http|sse|remote/.test(kind));
  const server = {
    ...(isRemote
      ? { url: withPlaceholders(address), headers: valuesOf(headers), type: kind === "sse" ? kind : undefined }
      : {
          command: command ? program : undefined,
          args: words,
          env: valuesOf(env ?? environment),
          env_file: envFile ?? env_file,
          cwd,
        }),
    disabled: disabled === true || enabled === false || undefined,
    allow,
  };
  const given = Object.entries(server).filter(([, value]) => value !== undefined && value !== null);
  return { server: Object.fromEntries(given) as McpServer, ignored: Object.keys(ignored) };
}

/** The host checks the servers. `ignored` has the keys that mean something only to an editor. */
export function serversIn(text: string, name: string): { servers: Record<string, McpServer>; ignored: string[] } {
  const config = parseWithComments(text, name);
  const { mcpServers, servers, mcp, context_servers } = config;
  const list = [mcpServers, servers, Object(mcp).servers, config["mcp.servers"], context_servers, mcp].find(Boolean);
  const named = Array.isArray(list) ? list.map(({ name, ...rest }) => [name, rest]) : Object.entries(list ?? config);
  const entries = named.filter((entry): entry is [string, Fields] => isFields(entry[1]));
  const isServer = ([, it]: [string, Fields]) => ["command", "url", "serverUrl", "httpUrl"].some((key) => key in it);
  if (!list && Object.keys(config).length > 0 && !entries.some(isServer))
    throw new Refusal("invalid", `${name} has no MCP servers. They go under "mcpServers" or "servers".`);
  const read = entries.map(([key, written]) => [key, serverFrom(written)] as const);
  return {
    servers: Object.fromEntries(read.map(([key, { server }]) => [key, server])),
    ignored: [...new Set(read.flatMap(([, { ignored }]) => ignored))],
  };
}
