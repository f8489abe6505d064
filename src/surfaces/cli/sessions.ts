import type { Command, OptionValues } from "commander";
import { listOf } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { indent, oneLine, paint, report } from "./terminal.ts";

function sessionBlock({
  sessionId,
  focusArea,
  activeIssues,
  summary,
  startedAt,
  endedAt,
}: OutputOf<"session_start">): string {
  const span = `${startedAt.slice(0, 10)} to ${endedAt?.slice(0, 10) ?? "now"}`;
  const lines = [focusArea, activeIssues.length > 0 && `Issues: ${listOf(activeIssues)}`, summary].filter(Boolean);
  return `${paint("dim", span)} ${paint("bold", oneLine(sessionId))}\n${indent(lines.join("\n"))}`;
}

const withDetails = (command: Command) =>
  command
    .option("--issues <list>", "the active issues, separated by commas")
    .option("--summary <text>", "how things stand");

const detailsIn = (options: OptionValues) => ({ active_issues: options.issues, summary: options.summary });

export function sessionCommands(program: Command, connection: Connection): void {
  const session = program.command("session").description("set what a team is focused on");

  withDetails(subcommand(session, "start <team> <id> <focus...>", "start a work session, ending the open one")).action(
    async (project_id, session_id, words, options) => {
      const input = { project_id, session_id, focus_area: await wordsOrInput(words), ...detailsIn(options) };
      report(options, await connection.call("session_start", input), sessionBlock);
    },
  );

  subcommand(session, "current <team>", "show the open work session").action(async (project_id, options) => {
    report(options, await connection.call("session_current", { project_id }), (open) =>
      open ? sessionBlock(open) : "No work session is open.",
    );
  });

  for (const [verb, description] of [
    ["update", "change the open work session"],
    ["end", "end it"],
  ] as const) {
    withDetails(subcommand(session, `${verb} <team>`, description))
      .option("--focus <text>", "a new focus")
      .action(async (project_id, options) => {
        const input = { project_id, focus_area: options.focus, ...detailsIn(options), end: verb === "end" };
        report(options, await connection.call("session_update", input), sessionBlock);
      });
  }

  subcommand(session, "list <team>", "list the work sessions, newest first").action(async (project_id, options) => {
    const sessions = await everyPage((page) => connection.call("session_list", { project_id, ...page }));
    report(options, sessions, ({ items }) => items.map(sessionBlock).join("\n") || "No work sessions.");
  });
}
