import { type Command, InvalidArgumentError, Option, type OptionValues } from "commander";
import { codeOf } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { clip } from "../../core/text.ts";
import type { InputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { ensureHost } from "../service/background.ts";
import { fits } from "./graph-fits.ts";
import { nodeNamed } from "./graphs.ts";
import { allGraphs, onlyFittingGraph } from "./implied-names.ts";
import { subcommand, wordsOrInput } from "./input.ts";
import type { FollowedWork } from "./progress.ts";
import { followWork } from "./progress.ts";
import { editText } from "./prompts.ts";
import { checksAndFindings, filesInWords, finishWith } from "./result.ts";
import { advise, diffInColour, oneLine, paint, report, table } from "./terminal.ts";
import { deadlineIn } from "./wait-option.ts";

type LineComment = NonNullable<InputOf<"graph_request_changes">["comments"]>[number];

function lineComment(written: string, earlier: LineComment[] = []): LineComment[] {
  const [, path, line, text] = /^(.+?):(\d+): ?(.+)$/s.exec(written) ?? [];
  if (!path || !text)
    throw new InvalidArgumentError('It must be PATH:LINE:TEXT, such as "lib/option.js:12:Name this better".');
  return [...earlier, { path, line: Number(line), text }];
}

const warned = (line: string, warnings: string[]) =>
  [line, ...warnings.map((warning) => paint("yellow", oneLine(warning)))].join("\n");

function diffCommand(graph: Command, connection: Connection): void {
  subcommand(
    graph,
    "diff <team> <graph> [task]",
    "show all that a graph has changed, or one of its tasks",
    fits.readable,
  )
    .option("--stat", "only list the files")
    .option("--new", "only what has changed since you last looked")
    .action(async (project_id, graph_id, name, options) => {
      if (name) {
        const task_id = await nodeNamed(connection, project_id, graph_id, name);
        const ofTask = await connection.call("task_diff", { project_id, task_id });
        return report(
          options,
          ofTask,
          ({ changes }) => changes.map(({ diff }) => diffInColour(diff)).join("\n") || "It has changed nothing.",
        );
      }
      const about = { project_id, graph_id };
      const diff = await connection.call("graph_diff", { ...about, since_last_look: options.new });
      report(options, diff, ({ files }) =>
        options.stat || files.length === 0
          ? filesInWords(diff, Infinity)
          : files.map((file) => diffInColour(file.diff)).join("\n"),
      );
      if (options.json) return;
      // These go to standard error, so that the diff itself can be piped.
      advise(`\n${checksAndFindings(await connection.call("graph_result", about)).join("\n\n")}`);
      if (diff.lastLook && !options.new) advise("\nIt has changed since you last looked. To see only that, add --new.");
      if (diff.head && !options.stat)
        await connection
          .call("graph_mark_seen", { ...about, head: diff.head })
          .catch((error) => (codeOf(error) === "forbidden" ? {} : Promise.reject(error)));
    });
}

function cleanCommand(graph: Command, connection: Connection): void {
  subcommand(
    graph,
    "clean <team> [graph]",
    "remove the folders and branches that ended graphs have left, unless they hold unmerged work",
  )
    .option("--dry-run", "only list them")
    .addOption(new Option("--force", "also remove unmerged work, for good").conflicts("dryRun"))
    .action(async (project_id, graph_id, options) => {
      const remove = options.dryRun ? "nothing" : options.force ? "all" : "merged";
      const cleaned = await connection.call("graph_clean", { project_id, graph_id, remove });
      const fate = ({ removed, unmerged }: (typeof cleaned.items)[number]) =>
        removed ? "Removed" : unmerged ? `Kept, for ${unmerged}` : "Would be removed";
      report(options, cleaned, ({ items }) =>
        items.length > 0
          ? table(
              ["GRAPH", "KIND", "NAME", ""],
              items.map((item) => [clip(item.graph, 30), item.kind, item.name, fate(item)]),
            )
          : "Nothing is left over.",
      );
      if (cleaned.items.some(({ removed, unmerged }) => unmerged && !removed))
        advise("To remove what is kept too, name its graph and add --force.");
    });
}

export function reviewCommands(graph: Command, connection: Connection, env: Environment): void {
  diffCommand(graph, connection);

  /** Follows a goal or a graph if it is under way, and says how it has ended. */
  async function watch(work: FollowedWork, isUnderway: boolean, options: OptionValues): Promise<void> {
    const deadline = options.timeout && (await deadlineIn(options.timeout));
    if (isUnderway) await ensureHost(connection, env);
    const ending = isUnderway
      ? await followWork(connection, work, { ...options, deadline })
      : await connection.call("team_wait", { ...work, timeout: 0 });
    await finishWith(connection, work, ending, options);
  }

  subcommand(graph, "watch <team> [graph]", "follow a goal or a graph until it is ready for review or needs you")
    .option("--timeout <duration>", "stop following after this long (exit 4)")
    .action(async (project_id, named, options, command) => {
      const goals = named ? [] : (await connection.call("goal_list", { project_id, status: "planning" })).items;
      const goal = goals.find(({ starts }) => starts);
      if (goal) return watch({ project_id, goal_id: goal.id }, true, options);
      const graph_id = named ?? onlyFittingGraph(command, fits.followable, await allGraphs(connection, project_id));
      const { id, status } = await connection.call("graph_get", { project_id, graph_id });
      return watch({ project_id, graph_id: id }, status === "running", options);
    });

  subcommand(
    graph,
    "catch-up <team> <graph>",
    "have the team merge your newer commits into a finished graph",
    fits.ready,
  ).action(async (project_id, graph_id, options) => {
    const { id, status } = await connection.call("graph_catch_up", { project_id, graph_id });
    await watch({ project_id, graph_id: id }, status === "running", options);
  });

  subcommand(
    graph,
    "request-changes <team> <graph> [comment...]",
    "send a finished graph back; after landing, start a follow-up",
    fits.reviewable,
  )
    .option("--line <path:line:text>", "a comment on one line, for whoever wrote it; repeat it", lineComment)
    .option("--no-wait", "return as soon as the team has them")
    .action(async (project_id, graph_id, words, options) => {
      const request = {
        project_id,
        graph_id,
        comment: (await wordsOrInput(words)) || undefined,
        comments: options.line,
      };
      await ensureHost(connection, env);
      const running = await connection.call("graph_request_changes", request);
      if (!options.wait)
        return report(
          options,
          running,
          ({ name }) => `${oneLine(name)} is running. Follow it with: troupe graph watch`,
        );
      advise("The team has your comments. Ctrl+C leaves the work running.");
      const work = { project_id, graph_id: running.id };
      await finishWith(connection, work, await followWork(connection, work, options), options);
    });

  subcommand(
    graph,
    "land <team> <graph>",
    "merge a completed graph into your checked-out branch, or its base",
    fits.ready,
  )
    .option("--into <branch>", "land on this branch, even if that brings in commits that the graph did not make")
    .option("--squash", "land it as one commit")
    .addOption(new Option("-m, --message <text>", "that commit's message").implies({ squash: true }))
    .addOption(new Option("-e, --edit", "edit that commit's message first").implies({ squash: true }))
    .action(async (project_id, graph_id, options) => {
      const about = { project_id, graph_id };
      const suggested = async () => options.message ?? (await connection.call("graph_result", about)).commitMessage;
      const message = options.edit ? await editText(await suggested(), env) : options.message;
      report(
        options,
        await connection.call("graph_land", { ...about, into: options.into, squash: options.squash, message }),
        ({ name, landedCommit, landedBranch, warnings }) =>
          warned(
            `Landed ${oneLine(name)} on ${oneLine(landedBranch ?? "the detached HEAD")} at ${landedCommit?.slice(0, 10)}.`,
            warnings,
          ),
      );
    });

  subcommand(graph, "revert <team> <graph>", "undo a landed graph, with a new commit", fits.landed).action(
    async (project_id, graph_id, options) => {
      report(
        options,
        await connection.call("graph_revert", { project_id, graph_id }),
        ({ name, revertedCommit, landedBranch, warnings }) =>
          warned(
            `Reverted ${oneLine(name)} on ${oneLine(landedBranch ?? "the detached HEAD")} with ${revertedCommit?.slice(0, 10)}.`,
            warnings,
          ),
      );
    },
  );

  cleanCommand(graph, connection);
}
