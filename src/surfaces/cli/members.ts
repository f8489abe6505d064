import type { Command, OptionValues } from "commander";
import type { Connection } from "../client/connection.ts";
import { absolute, orNone, readTextFile, subcommand } from "./input.ts";
import { memberTable } from "./status.ts";
import { printable, report } from "./terminal.ts";

const withSettings = (command: Command) =>
  command
    .option("--profile <name>", "see: troupe profile list")
    .option("--backend <name>", "what runs its turns")
    .option("--model <provider/id>", "its model")
    .option("--workspace <folder>", "a workspace other than the team's")
    .option("--permission <level>", "safe or edits")
    .option("--role <title>", "the role that teammates see")
    .option("--charter-file <file>", "what it owns and how it works; - reads standard input");

const settingsIn = async (options: OptionValues) => ({
  profile: orNone(options.profile, String),
  backend: orNone(options.backend, () => options.backend),
  model_id: orNone(options.model, String),
  workspace: orNone(options.workspace, absolute),
  permission: orNone(options.permission, () => options.permission),
  role_title: options.role,
  charter: options.charterFile && (await readTextFile(options.charterFile)),
});

const controls = [
  ["pause", "team_pause", "pause a member or the whole team; mail waits"],
  ["resume", "team_resume", "end a pause, or try a parked member again"],
  ["interrupt", "team_interrupt", "stop a member's running turn, or all of them"],
] as const;

export function memberCommands(team: Command, connection: Connection): void {
  withSettings(subcommand(team, "add <team> <member>", "add a member")).action(async (project_id, name, options) => {
    const member = await connection.call("team_member_add", { project_id, name, ...(await settingsIn(options)) });
    report(options, member, () => `Added ${member.name} (${member.backend}, ${member.permission}).`);
  });

  withSettings(subcommand(team, "edit <team> <member>", "change a member; none clears a setting")).action(
    async (project_id, member_name, options) => {
      const member = await connection.call("team_member_update", {
        project_id,
        member_name,
        ...(await settingsIn(options)),
      });
      report(options, member, ({ name }) => `Changed ${name}.`);
    },
  );

  subcommand(team, "charter <team> <member>", "print a member's charter").action(
    async (project_id, member_name, options) => {
      report(options, await connection.call("team_member_get_charter", { project_id, member_name }), ({ content }) =>
        printable(content),
      );
    },
  );

  subcommand(team, "remove <team> <member>", "retire a member for good").action(
    async (project_id, member_name, options) => {
      const member = await connection.call("team_member_retire", { project_id, member_name });
      report(options, member, ({ name }) => `Removed ${name}. Its messages stay in the history.`);
    },
  );

  for (const [verb, operation, description] of controls) {
    subcommand(team, `${verb} <team> [member]`, description).action(async (project_id, member_name, options) => {
      report(options, await connection.call(operation, { project_id, member_name }), ({ members }) =>
        memberTable(members),
      );
    });
  }
}
