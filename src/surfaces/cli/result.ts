import { COORDINATOR } from "../../core/actor.ts";
import { clip, plural, typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { approvalBlock } from "./approvals.ts";
import { Exit } from "./exit.ts";
import { allTeams, teamsHere } from "./implied-names.ts";
import type { FollowedWork } from "./progress.ts";
import { graphOf } from "./progress.ts";
import { messageBlock } from "./status.ts";
import { advise, indent, money, oneLine, paint, report, table } from "./terminal.ts";

type Diff = OutputOf<"graph_diff">;
type Result = OutputOf<"graph_result">;
type Graph = OutputOf<"graph_get">;

const FILES_SHOWN = 30;

export function spendInWords({ dollars, turns, inputTokens, outputTokens }: Result["cost"]): string {
  const used = `${plural(inputTokens + outputTokens, "token")} in ${plural(turns, "turn")}`;
  return dollars === null ? `${used}, at an unknown price` : `${money(dollars)}, for ${used}`;
}

export function filesInWords({ files }: Diff, most = FILES_SHOWN): string {
  const rows = files
    .slice(0, most)
    .map(({ path, status, additions, deletions }) => [path, status, `+${additions} -${deletions}`]);
  const more = files.length > most ? `\nand ${plural(files.length - most, "more file")}` : "";
  return files.length > 0 ? table(["CHANGED", "", ""], rows) + more : "No file was changed.";
}

export function checksAndFindings({ checks, teamCheck, findings }: Result): string[] {
  const checked = checks.map(({ key, command, setbacks }) => [
    key,
    `${command ? `passed ${command}` : "had no check"}${setbacks > 0 ? `, after being sent back ${plural(setbacks, "time")}` : ""}`,
  ]);
  if (teamCheck) checked.push(["all merged", `passed ${teamCheck}`]);
  const said = findings.map(
    ({ reviewer, verdict, key, text }) =>
      `${reviewer} ${verdict === "approve" ? "approved" : "rejected"} ${key}:\n${indent(clip(text, 2000))}`,
  );
  return [
    checked.length > 0 ? table(["CHECKS", ""], checked) : "",
    said.length > 0 ? [paint("dim", "REVIEW"), ...said].join("\n") : "No member reviewed it.",
  ].filter(Boolean);
}

/** Names are left out where the commands would find them by themselves. */
async function namesFor(connection: Connection, project_id: string, graph: Graph): Promise<string> {
  const here = teamsHere(await allTeams(connection));
  const { name, readyForReview } = await connection.call("team_status", { project_id });
  const isImplied = here.length === 1 && here[0]?.name === name && readyForReview.length === 1;
  return isImplied ? "" : ` ${typed(name)} ${graph.id}`;
}

const nextCommands = (names: string) =>
  table(
    ["NEXT", ""],
    [
      [`troupe graph diff${names}`, "read the change, or in the browser: troupe open"],
      [`troupe graph request-changes${names} TEXT`, "send it back"],
      [`troupe graph land${names}`, "merge it; --squash makes one commit"],
    ],
  );

/** Says how a goal or a graph has ended, and exits as `--wait` does. */
export async function finishWith(
  connection: Connection,
  work: FollowedWork,
  ending: OutputOf<"team_wait"> | undefined,
  options: { json?: boolean; publish?: (graphId: string) => Promise<Graph> },
): Promise<void> {
  const { project_id } = work;
  if (!ending) {
    advise("\nThe work goes on. Follow it with troupe graph watch, or come back to: troupe report");
    throw new Exit("interrupted");
  }
  const graph_id = await graphOf(connection, work);
  const found = graph_id ? await connection.call("graph_get", { project_id, graph_id }) : undefined;
  const graph = found?.hasWorkToLand && options.publish ? await options.publish(found.id) : found;
  if (graph?.status === "completed") {
    const about = { project_id, graph_id: graph.id };
    const [diff, result] = [await connection.call("graph_diff", about), await connection.call("graph_result", about)];
    const next = graph.pullRequest
      ? oneLine(`Review it at ${graph.pullRequest.url}`)
      : graph.hasWorkToLand && nextCommands(await namesFor(connection, project_id, graph));
    const summaries = result.tasks
      .filter(({ summary }) => summary)
      .map(({ key, member, summary }) => `${key}, by ${member}:\n${indent(clip(summary ?? "", 2000))}`);
    const heading = paint(
      "green",
      `${oneLine(graph.name)} is ${graph.hasWorkToLand ? "ready for review" : "complete"}.`,
    );
    const files = diff.files.map(({ diff: _, ...file }) => file);
    return report(options, { outcome: "quiet", reasons: [], graph, files, ...result }, () =>
      [
        `\n${heading}`,
        summaries.join("\n"),
        filesInWords(diff),
        ...checksAndFindings(result),
        `Cost: ${spendInWords(result.cost)}.`,
        next,
      ]
        .filter(Boolean)
        .join("\n\n"),
    );
  }
  const outcome = ending.outcome === "timeout" ? "timeout" : "needs-operator";
  const inbox = (await connection.call("approval_list", { project_id })).items;
  const items = inbox.filter(({ kind, graphId }) => kind !== "review" && (graphId === null || graphId === graph?.id));
  const reasons = ending.reasons.filter((reason) => !inbox.some(({ summary }) => summary === reason));
  const said = graph
    ? []
    : (await connection.call("team_feed", { project_id, member: COORDINATOR, latest: true, limit: 1 })).items.filter(
        ({ from }) => from === COORDINATOR,
      );
  const lastWords =
    outcome === "timeout"
      ? "The time is up. The work goes on."
      : "The team needs you. Once you have acted, the work goes on by itself.";
  report(options, { outcome, reasons: ending.reasons, graph: graph ?? null }, () =>
    ["", ...said.map(messageBlock), ...items.map(approvalBlock), ...reasons.map(oneLine), lastWords].join("\n"),
  );
  throw new Exit(outcome);
}
