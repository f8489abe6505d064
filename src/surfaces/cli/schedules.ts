import type { Command } from "commander";
import { clip } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { groupWithDefault } from "./help.ts";
import { teamOption } from "./implied-names.ts";
import { JSON_FLAG, orNone, subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { advise, report, table } from "./terminal.ts";

type Schedule = OutputOf<"schedule_create">;

const scheduleTable = (schedules: Schedule[]) =>
  table(
    ["SCHEDULE", "TEAM", "WHEN", "NEXT", "TEXT"],
    schedules.map(({ id, team, when, timezone, nextRunAt, status, text }) => [
      id,
      team,
      when,
      nextRunAt ? `${new Date(nextRunAt).toLocaleString("sv", { timeZone: timezone })} ${timezone}` : status,
      clip(text, 50),
    ]),
  );

const controls = [
  ["pause", "schedule_pause", "stop it from firing"],
  ["resume", "schedule_resume", "let it fire again"],
  ["run", "schedule_run", "post its text now"],
  ["delete", "schedule_delete", "delete it"],
] as const;

export function scheduleCommands(program: Command, connection: Connection): void {
  const schedule = groupWithDefault(program, "schedule").description("post to a team at set times");

  schedule
    .command("create <when> <text...>", { isDefault: true })
    .description('the default; when is "cron:0 9 * * 1", every:15m or at:2030-01-31T09:00')
    .option("--team <team>", "default: the one that works in this repository")
    .option("--goal", "the text is a goal, which is planned and started")
    .option("--topic <name>", "default: general")
    .option("--to <member>", "one member instead of the whole team")
    .option("--timezone <zone>", "default: this machine's")
    .option(...JSON_FLAG)
    .action(async (when, words, options, command) => {
      const project_id = await teamOption(connection, command);
      const { goal, topic, to, timezone = new Intl.DateTimeFormat().resolvedOptions().timeZone } = options;
      report(
        options,
        await connection.call("schedule_create", {
          project_id,
          when,
          goal,
          topic,
          to,
          timezone,
          text: await wordsOrInput(words),
        }),
        (made) => scheduleTable([made]),
      );
      if (connection.offline) advise("It fires only while a host is running. Start one with: troupe serve");
    });

  subcommand(schedule, "edit <id> [text...]", "change a schedule's text, times or audience")
    .option("--when <when>", "as for create")
    .option("--topic <name>", "the topic to post to")
    .option("--to <member>", "one member, or none for the whole team")
    .option("--timezone <zone>", "such as Europe/Paris")
    .action(async (id, words, options) => {
      const { when, topic, timezone } = options;
      const text = words.length > 0 ? await wordsOrInput(words) : undefined;
      const changed = await connection.call("schedule_update", {
        id,
        when,
        text,
        topic,
        timezone,
        to: orNone(options.to, String),
      });
      report(options, changed, () => scheduleTable([changed]));
    });

  subcommand(schedule, "list", "list the schedules")
    .option("--team <team>", "only this team's")
    .action(async (options) => {
      report(
        options,
        await everyPage((page) => connection.call("schedule_list", { project_id: options.team, ...page })),
        ({ items }) => (items.length > 0 ? scheduleTable(items) : "No schedules."),
      );
    });

  for (const [verb, operation, description] of controls) {
    subcommand(schedule, `${verb} <id>`, description).action(async (id, options) => {
      report(options, await connection.call(operation, { id }), (changed) =>
        verb === "delete" ? `Deleted ${id}.` : scheduleTable([changed]),
      );
    });
  }
}
