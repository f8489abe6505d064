import type { Command, OptionValues } from "commander";
import { listOf } from "../../core/text.ts";
import type { Connection } from "../client/connection.ts";
import { absolute, orNone, readTextFile, subcommand } from "./input.ts";
import { everyPage } from "./pages.ts";
import { memberTable } from "./status.ts";
import { advise, oneLine, paint, printable, report, table } from "./terminal.ts";

const withSettings = (command: Command) =>
  command
    .option("--profile <name>", "see: troupe profile list")
    .option("--backend <name>", "what runs its turns")
    .option("--model <provider/id>", "its model")
    .option("--workspace <folder>", "a workspace other than the team's")
    .option("--permission <level>", "safe, edits or auto")
    .option("--title <text>", "the role that teammates see")
    .option("--charter-file <file>", "what it owns and how it works; - reads standard input");

const settingsIn = async (options: OptionValues) => ({
  profile: orNone(options.profile, String),
  backend: orNone(options.backend, () => options.backend),
  model_id: orNone(options.model, String),
  workspace: orNone(options.workspace, absolute),
  permission: orNone(options.permission, () => options.permission),
  role_title: options.title,
  charter: options.charterFile && (await readTextFile(options.charterFile)),
});

const controls = [
  ["pause", "team_pause", "pause a member or the whole team; mail waits"],
  ["interrupt", "team_interrupt", "stop a member's running turn, or all of them"],
] as const;

export function memberCommands(team: Command, connection: Connection): void {
  withSettings(subcommand(team, "add <team> [member]", "add a member"))
    .option("--role <id>", "a role from: troupe catalog roles; it gives a charter, and a name if you give none")
    .option("--peer <name|url>", "the paired host or A2A agent that takes its turns")
    .option("--worktree", "give it a git worktree and a branch of its own")
    .option("--idempotency-key <key>", "repeating the command with the same key adds nobody more")
    .action(async (project_id, name, options, command) => {
      if (!name && !options.role) command.error("error: give a name, or a --role to have one chosen");
      const member = await connection.call("team_member_add", {
        project_id,
        name,
        role_id: options.role,
        worktree: options.worktree,
        peer: options.peer,
        idempotency_key: options.idempotencyKey,
        ...(await settingsIn(options)),
      });
      report(
        options,
        member,
        () =>
          `Added ${member.name} (${member.backend}, ${member.permission})${options.worktree ? `, working in ${member.workspace}` : ""}.`,
      );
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

  subcommand(team, "rerole <team> <member> <role>", "give a member another role and its charter")
    .option("--title <text>", "instead of the role's own")
    .action(async (project_id, member_name, role_id, options) => {
      const member = await connection.call("team_member_rerole", {
        project_id,
        member_name,
        role_id,
        role_title: options.title,
      });
      report(options, member, ({ name, roleTitle }) => `${name} is now the team's ${oneLine(roleTitle)}.`);
    });

  subcommand(team, "history <team> <member>", "show how a member's place on the team has changed").action(
    async (project_id, member_name, options) => {
      const history = await everyPage((page) =>
        connection.call("team_member_history", { project_id, member_name, ...page }),
      );
      report(options, history, ({ items }) =>
        table(
          ["DATE", "CHANGE", ""],
          items.map(({ at, kind, text }) => [at.slice(0, 10), kind, text]),
        ),
      );
    },
  );

  subcommand(team, "charter <team> <member>", "print a member's charter").action(
    async (project_id, member_name, options) => {
      report(options, await connection.call("team_member_get_charter", { project_id, member_name }), ({ content }) =>
        printable(content),
      );
    },
  );

  subcommand(team, "remove <team> <member>", "retire a member").action(async (project_id, member_name, options) => {
    const member = await connection.call("team_member_retire", { project_id, member_name });
    report(options, member, ({ name }) => `Removed ${name}. Its messages stay in the history.`);
  });

  subcommand(team, "reinstate <team> <member>", "bring a removed member back").action(
    async (project_id, member_name, options) => {
      const member = await connection.call("team_member_reinstate", { project_id, member_name });
      report(options, member, ({ name }) => `${name} is back on the team.`);
    },
  );

  subcommand(team, "reset <team> <member>", "start a member's conversation afresh, and let it go on if it is parked")
    .option("--skip-mail", "do not offer it again the mail on which its last turn failed")
    .action(async (project_id, member_name, options) => {
      const reset = await connection.call("member_reset", { project_id, member_name, skip_mail: options.skipMail });
      report(options, reset, ({ members }) => memberTable(members));
      if (reset.skipped.length > 0) advise(`Skipped, and still on the thread: ${listOf(reset.skipped)}.`);
    });

  subcommand(team, "resume <team> [member]", "end a pause, or try a parked member again").action(
    async (project_id, member_name, options) => {
      const resumed = await connection.call("team_resume", { project_id, member_name });
      report(options, resumed, ({ members, heldBy }) =>
        [
          memberTable(members),
          ...heldBy.map(({ text, approvalId }) =>
            paint(
              "yellow",
              `Still held: ${oneLine(text)}${approvalId ? ` Run: troupe approvals approve ${approvalId}` : ""}`,
            ),
          ),
        ].join("\n\n"),
      );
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
