import type { Command, OptionValues } from "commander";
import { listOf } from "../../core/text.ts";
import type { InputOf, OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { number, onOrOff, orNone, readTextFile, repeated, subcommand } from "./input.ts";
import { everyPage } from "./pages.ts";
import { budgetInWords } from "./spend.ts";
import { advise, printable, report, table } from "./terminal.ts";

const withSettings = (command: Command) =>
  command
    .option("--persona <text>", "who the member is and how it works")
    .option("--persona-file <file>", "the same, from a file")
    .option("--backend <name>", "what runs its members")
    .option("--model <provider/id>", "their model")
    .option("--agent-command <command>", 'what starts an acp member, such as "gemini --acp"')
    .option("--permission <level>", "safe, edits or auto")
    .option(
      "--allow <command>",
      'a command that needs no approval, such as "npm test *"; repeat it, or give none',
      repeated,
    )
    .option("--mcp-config <file>", 'extra MCP servers, as {"mcpServers": {…}}')
    .option("--own-memory <on|off>", "its members share their private notes, across teams", onOrOff)
    .option("--dollars <amount>", "each member's budget a day", number)
    .option("--tokens <count>", "the same in tokens", number)
    .option("--turns <count>", "the same in turns", number);

async function readServers(file: string): Promise<InputOf<"profile_update">["mcp_servers"]> {
  const { servers, ignored } = (await import("../../core/mcp-config-file.ts")).serversIn(
    await readTextFile(file),
    file,
  );
  if (ignored.length > 0)
    advise(
      `These keys in ${file} are ignored: ${listOf(ignored)}. A server's "allow" lists the tools that need no approval.`,
    );
  return servers;
}

async function settingsIn(options: OptionValues) {
  const { dollars, tokens, turns } = options;
  return {
    persona: options.personaFile ? await readTextFile(options.personaFile) : options.persona,
    backend: orNone(options.backend, () => options.backend),
    model_id: orNone(options.model, String),
    permission: orNone(options.permission, () => options.permission),
    agent_command: orNone(options.agentCommand, String),
    allowed_commands: options.allow?.filter((command: string) => command !== "none"),
    own_memory: options.ownMemory,
    mcp_servers: options.mcpConfig && (await readServers(options.mcpConfig)),
    budget: (dollars ?? tokens ?? turns) === undefined ? undefined : { dollars, tokens, turns },
  };
}

const profileTable = (profiles: OutputOf<"profile_get">[]) =>
  table(
    ["PROFILE", "PERMISSION", "BACKEND", "MODEL", "DAILY BUDGET", "MCP SERVERS", "ALLOWED COMMANDS"],
    profiles.map((it) => [
      it.name,
      it.permission,
      it.backend,
      it.model,
      budgetInWords(it.budget),
      it.mcpServers.join(", ") || null,
      it.allowedCommands.join("; ") || null,
    ]),
  );

export function profileCommands(program: Command, connection: Connection): void {
  const profile = program.command("profile").description("personas and limits that members share");

  subcommand(profile, "list", "list the profiles").action(async (options) => {
    report(options, await everyPage((page) => connection.call("profile_list", page)), ({ items }) =>
      profileTable(items),
    );
  });

  subcommand(profile, "show <name>", "show a profile").action(async (name, options) => {
    report(
      options,
      await connection.call("profile_get", { name }),
      (shown) => `${profileTable([shown])}\n\n${printable(shown.persona)}`,
    );
  });

  withSettings(subcommand(profile, "create <name>", "make a profile")).action(async (name, options) => {
    report(
      options,
      await connection.call("profile_create", { name, ...(await settingsIn(options)) }),
      (made) => `Created ${made.name}.`,
    );
  });

  withSettings(subcommand(profile, "set <name>", "change a profile; none clears a setting")).action(
    async (name, options) => {
      report(options, await connection.call("profile_update", { name, ...(await settingsIn(options)) }), (changed) =>
        profileTable([changed]),
      );
    },
  );

  subcommand(profile, "delete <name>", "delete a profile that no member uses").action(async (name, options) => {
    report(options, await connection.call("profile_delete", { name }), (deleted) => `Deleted ${deleted.name}.`);
  });
}
