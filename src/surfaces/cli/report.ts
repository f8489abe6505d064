import type { Command } from "commander";
import { codeOf } from "../../core/errors.ts";
import { clip, plural, typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { allTeams, teamsHere } from "./implied-names.ts";
import { subcommand } from "./input.ts";
import { spendInWords } from "./result.ts";
import { advise, oneLine, paint, report } from "./terminal.ts";

type Report = OutputOf<"team_report">;

const SHOWN = 8;

function section(heading: string, colour: "green" | "yellow" | "red" | "dim", lines: string[]): string[] {
  const more = lines.length > SHOWN ? [`and ${lines.length - SHOWN} more`] : [];
  return lines.length === 0
    ? []
    : [paint(colour, heading), ...[...lines.slice(0, SHOWN), ...more].map((line) => `  ${line}`)];
}

function reportInWords({ team, since, finished, running, waiting, proposals, failed, spend }: Report): string {
  const line = ({ text, approvalId }: Report["waiting"][number]) =>
    `${clip(oneLine(text), 240)}${approvalId ? paint("dim", ` (${approvalId})`) : ""}`;
  const others = waiting.filter(
    ({ approvalId }) => !approvalId || !failed.some((entry) => entry.approvalId === approvalId),
  );
  const toReview =
    proposals > 0 ? [`${plural(proposals, "proposed decision")}. See: troupe decision inbox ${typed(team)}`] : [];
  const sections = [
    ...section("Waiting for you", "yellow", [...others.map(line), ...toReview]),
    ...section("Failed", "red", failed.map(line)),
    ...section("Finished", "green", finished.map(line)),
    ...section("Still running", "dim", running.map(line)),
  ];
  return [
    `${paint("bold", team)}, since ${new Date(since).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })}`,
    ...(sections.length > 0 ? sections : ["Nothing has finished, and nothing waits for you."]),
    `Cost: ${spendInWords(spend)}.`,
  ].join("\n");
}

export function reportCommand(program: Command, connection: Connection): void {
  subcommand(program, "report [team]", "what has finished, waits for you or failed since you last looked, and the cost")
    .option("--since <time>", "such as 12h or 2030-01-31; this does not count as looking")
    .action(async (given, options) => {
      const open = given ? [] : (await allTeams(connection)).filter(({ archivedAt }) => !archivedAt);
      const here = teamsHere(open);
      const names: string[] = given ? [given] : (here.length > 0 ? here : open).map(({ name }) => name);
      const reports = [];
      for (const project_id of names)
        reports.push(await connection.call("team_report", { project_id, since: options.since }));
      const words = reports.map(reportInWords).join("\n\n") || "No teams yet. In a repository, run: troupe init";
      report(options, given || here.length === 1 ? reports[0] : { items: reports }, () => words);
      if (reports.some(({ waiting }) => waiting.length > 0)) advise("\nTo act on what waits: troupe approvals");
      if (connection.offline && reports.some(({ running }) => running.length > 0))
        advise("No host is running, so the work waits. Start one with: troupe serve --detach");
      if (options.since) return;
      // A viewer's token may read the report, but its reading is not the operator's.
      for (const { team: project_id, until } of reports)
        await connection
          .call("team_report_seen", { project_id, until })
          .catch((error) => (codeOf(error) === "forbidden" ? {} : Promise.reject(error)));
    });
}
