import type { Command } from "commander";
import type { Environment } from "../../core/home.ts";
import type { Connection } from "../client/connection.ts";
import type { StartHost } from "./serve.ts";

type Define = (program: Command, connection: Connection, env: Environment, startHost: StartHost) => void;

/**
 * The top-level commands, each with the function that defines it. They are loaded on demand, so that a command does not
 * start more slowly as others are added. A first word that is not listed here loads every set.
 */
export const commandSets: [names: string[], load: () => Promise<Define>][] = [
  [["init"], async () => (await import("./init.ts")).initCommand],
  [["run"], async () => (await import("./run.ts")).runCommand],
  [["report"], async () => (await import("./report.ts")).reportCommand],
  [["apply"], async () => (await import("./team-file.ts")).applyCommand],
  [["demo"], async () => (await import("./demo.ts")).demoCommand],
  [["doctor"], async () => (await import("./doctor.ts")).doctorCommand],
  [["serve"], async () => (await import("./serve.ts")).serveCommand],
  [["service"], async () => (await import("./service.ts")).serviceCommands],
  [["open"], async () => (await import("./serve.ts")).openCommand],
  [["team"], async () => (await import("./team-group.ts")).teamGroup],
  [["graph"], async () => (await import("./graph-group.ts")).graphGroup],
  [["forge"], async () => (await import("./forge.ts")).forgeCommands],
  [["approvals", "question"], async () => (await import("./approvals.ts")).approvalCommands],
  [["memory"], async () => (await import("./memory.ts")).memoryCommands],
  [["decision"], async () => (await import("./decisions.ts")).decisionCommands],
  [["session"], async () => (await import("./sessions.ts")).sessionCommands],
  [["task"], async () => (await import("./tasks.ts")).taskCommands],
  [["schedule"], async () => (await import("./schedules.ts")).scheduleCommands],
  [["peer"], async () => (await import("./peers.ts")).peerCommands],
  [["telegram"], async () => (await import("./telegram.ts")).telegramCommands],
  [["output"], async () => (await import("./output.ts")).outputCommand],
  [["catalog"], async () => (await import("./cast.ts")).catalogCommands],
  [["skill"], async () => (await import("./skills.ts")).skillCommands],
  [["import", "export", "sync"], async () => (await import("./squad.ts")).mirrorCommands],
  [["profile"], async () => (await import("./profiles.ts")).profileCommands],
  [["usage", "budget", "price"], async () => (await import("./spend.ts")).spendCommands],
  [["token", "call"], async () => (await import("./access.ts")).accessCommands],
  [["backup", "restore"], async () => (await import("./backups.ts")).backupCommands],
  [["mcp"], async () => (await import("./mcp.ts")).mcpCommands],
  [["completion"], async () => (await import("./completion.ts")).completionCommands],
];
