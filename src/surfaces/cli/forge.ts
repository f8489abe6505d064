import type { Command } from "commander";
import type { Environment } from "../../core/home.ts";
import { clip, quote } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { ensureHost } from "../service/background.ts";
import { fits } from "./graph-fits.ts";
import { number, repeated, subcommand } from "./input.ts";
import { advise, oneLine, paint, report, table } from "./terminal.ts";

type Forge = NonNullable<OutputOf<"forge_get">>;

function forgeInWords({
  url,
  repository,
  login,
  label,
  merge,
  poll,
  maxRunning,
  problem,
  warnings,
  work,
}: Forge): string {
  const rows = work.map(({ issue, title, stage, detail }) => [
    issue ? `#${issue}` : "",
    clip(title, 50),
    detail ?? (stage === "queued" ? "Queued." : "Under way."),
  ]);
  return [
    url ? `Connected to ${url}/${repository}, as ${oneLine(login ?? "")}.` : "It has not connected yet.",
    `An issue that a writer labels ${quote(label)} becomes a goal, ${maxRunning} at a time. It looks every ${poll} s.`,
    merge === "approved"
      ? "The host merges a pull request once a writer has approved it and CI is green."
      : "Merging is left to you.",
    ...warnings,
    problem && paint("yellow", oneLine(problem)),
    rows.length > 0 && `\n${table(["ISSUE", "WORK", ""], rows)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Only a running host writes to the forge. */
export async function publishGraph(
  connection: Connection,
  env: Environment,
  about: { project_id: string; graph_id: string },
) {
  await ensureHost(connection, env);
  return connection.call("graph_publish", about);
}

export const publishedInWords = ({ pullRequest, warnings }: OutputOf<"graph_publish">) =>
  [
    oneLine(pullRequest?.summary ?? ""),
    oneLine(pullRequest?.url ?? ""),
    ...warnings.map((warning) => paint("yellow", oneLine(warning))),
  ].join("\n");

export function publishCommand(graph: Command, connection: Connection, env: Environment): void {
  subcommand(graph, "publish <team> <graph>", "push a completed graph, and open its pull request", fits.ready).action(
    async (project_id, graph_id, options) =>
      report(options, await publishGraph(connection, env, { project_id, graph_id }), publishedInWords),
  );
}

export function forgeCommands(program: Command, connection: Connection): void {
  const forge = program.command("forge").description("take issues from GitHub or Gitea, and give back pull requests");

  subcommand(forge, "connect <team>", "connect the team to the repository at origin, or change the connection")
    .option("--token-env <name>", "the host's variable that holds the token; default: the usual ones, or gh auth token")
    .option("--label <name>", "the label that gives the team an issue (default troupe)")
    .option("--merge <when>", "never (default), or approved: once a writer has approved and CI is green")
    .option("--poll <duration>", "how often to look (default 1m)")
    .option("--max-running <count>", "how many issues at once (default 2)", number)
    .option(
      "--max-rounds <count>",
      "how often a pull request goes back to members before you are asked (default 5)",
      number,
    )
    .option("--ignore <login>", "a bot that has write access; repeat it", repeated)
    .option("--kind <name>", "github or gitea; default: from origin, like the next two")
    .option("--url <url>", "the forge's home page")
    .option("--repository <owner/name>", "the repository there")
    .action(async (project_id, options) => {
      const { kind, url, repository, label, merge, poll, ignore } = options;
      const limits = { max_running: options.maxRunning, max_rounds: options.maxRounds };
      const settings = { kind, url, repository, token_env: options.tokenEnv, label, merge, poll, ignore, ...limits };
      report(options, await connection.call("forge_connect", { project_id, ...settings }), forgeInWords);
      if (connection.offline)
        advise("\nNo host is running, so nothing polls yet. Start one with: troupe serve --detach");
    });

  subcommand(forge, "status <team>", "show the connection, and its issues and pull requests").action(
    async (project_id, options) =>
      report(options, await connection.call("forge_get", { project_id }), (found) =>
        found ? forgeInWords(found) : "It is not connected. Run: troupe forge connect",
      ),
  );

  subcommand(forge, "disconnect <team>", "stop polling; graphs and pull requests stay").action(
    async (project_id, options) =>
      report(options, await connection.call("forge_disconnect", { project_id }), () => "Disconnected."),
  );
}
