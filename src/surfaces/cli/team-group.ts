import type { Command } from "commander";
import type { Connection } from "../client/connection.ts";
import { castCommand } from "./cast.ts";
import { memberCommands } from "./members.ts";
import { talkCommands } from "./messages.ts";
import { recordCommands } from "./records.ts";
import { teamFileCommand } from "./team-file.ts";
import { teamCommands } from "./teams.ts";

export function teamGroup(program: Command, connection: Connection): void {
  const team = program.command("team").description("make teams, talk to them and watch them");
  for (const add of [teamCommands, teamFileCommand, castCommand, memberCommands, talkCommands, recordCommands])
    add(team, connection);
}
