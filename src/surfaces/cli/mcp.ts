import { Argument, type Command } from "commander";
import { SECOND } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { homeOf } from "../../core/home.ts";
import { builtFile } from "../../core/package.ts";
import { nameKey } from "../../core/text.ts";
import type { Connection } from "../client/connection.ts";
import { advise, paint } from "./terminal.ts";

interface Server {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Longer than an ask waits by default. */
const TOOL_TIMEOUT_SECONDS = 3600;

const json = (value: object) => JSON.stringify(value, null, 2);

/** JSON's strings and arrays are TOML's too. */
const toml = (table: string, values: object) =>
  [`[${table}]`, ...Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join("\n");

const clients = {
  "claude-code": {
    where: "Claude Code: save as a file and pass it with --mcp-config, or add it to the project's .mcp.json",
    spell: (server: Server) =>
      json({ mcpServers: { troupe: { ...server, timeout: TOOL_TIMEOUT_SECONDS * SECOND, alwaysLoad: true } } }),
  },
  codex: {
    where: "Codex: add to ~/.codex/config.toml",
    spell: ({ env, ...server }: Server) =>
      [
        toml("mcp_servers.troupe", {
          ...server,
          tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
          omit_tools_from: ["deferred", "code_mode"],
        }),
        toml("mcp_servers.troupe.env", env),
      ].join("\n\n"),
  },
  vscode: {
    where: "VS Code: add to .vscode/mcp.json, or to the mcp.json of your user profile",
    spell: (server: Server) => json({ servers: { troupe: { type: "stdio", ...server } } }),
  },
  cursor: {
    where: "Cursor: add to ~/.cursor/mcp.json, or to the project's .cursor/mcp.json",
    spell: (server: Server) => json({ mcpServers: { troupe: server } }),
  },
};
type Client = keyof typeof clients;

/** Adds the external member if it is new, and returns a token for it. */
async function addExternalMember(
  connection: Connection,
  project_id: string | undefined,
  name: string,
): Promise<string> {
  const { members } = await connection.call("team_get", { project_id });
  const member = members.find((known) => known.status === "active" && nameKey(known.name) === nameKey(name));
  if (member && member.backend !== "external") {
    throw new Refusal("conflict", `The host runs ${member.name}'s turns (${member.backend}). Seat a new name instead.`);
  }
  if (!member) await connection.call("team_member_add", { project_id, name, backend: "external" });
  const minted = await connection.call("token_create", {
    project_id,
    role: "member",
    member_name: name,
    label: "troupe mcp config",
  });
  return minted.token;
}

/** Editors do not pass on a shell's environment or PATH, so everything is spelled out. */
function serverFor(env: Environment, memberToken: string | undefined): Server {
  const { TROUPE_URL, TROUPE_TOKEN, TROUPE_DATABASE_URL } = env;
  const access = memberToken ? { TROUPE_TOKEN: memberToken } : { TROUPE_TOKEN, TROUPE_DATABASE_URL };
  const settings = Object.entries({ TROUPE_HOME: homeOf(env), TROUPE_URL, ...access });
  return {
    command: process.execPath,
    args: [builtFile("main.js"), "mcp"],
    env: Object.fromEntries(settings.flatMap(([name, value]) => (value ? [[name, value]] : []))),
  };
}

function print(server: Server, client: Client | undefined): void {
  if (client) advise(clients[client].where);
  const all = Object.values(clients).map(({ where, spell }) => `${paint("bold", where)}\n\n${spell(server)}`);
  console.log(client ? clients[client].spell(server) : all.join("\n\n"));
  if (server.env.TROUPE_TOKEN || server.env.TROUPE_DATABASE_URL) advise("This holds a secret. Keep it out of git.");
}

export function mcpCommands(program: Command, connection: Connection, env: Environment): void {
  const mcp = program
    .command("mcp")
    .description("serve MCP on standard input and output; in a terminal, print clients' configuration")
    .action(async () => {
      if (process.stdin.isTTY) print(serverFor(env, undefined), undefined);
      else await (await import("../mcp/stdio.ts")).serveMcpOnStdio(connection);
    });

  mcp
    .command("config")
    .description("print an MCP client's configuration, as your assistant or as a member")
    .addArgument(new Argument("[client]", "default: all of them").choices(Object.keys(clients)))
    .option("--team <team>", "the team to join")
    .option("--member <name>", "seat the client as this external member, adding it if it is new")
    .action(async (client: Client | undefined, { team, member }, command: Command) => {
      if (team && !member) command.error("error: --team goes with --member.");
      print(serverFor(env, member && (await addExternalMember(connection, team, member))), client);
      if (member)
        advise(
          `Tell the client: "You are ${member}. Read your charter, then call mail_read with wait, and act on your mail."`,
        );
    });
}
