import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import { clip, listOf, nameKey, quote } from "../../core/text.ts";
import type { Resolution } from "../../core/vocabulary.ts";
import { resolutions } from "../../core/vocabulary.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { withGraphFile } from "./graph-file.ts";
import { fits } from "./graph-fits.ts";
import { subcommand, wordsOrInput } from "./input.ts";
import { outputInWords } from "./output.ts";
import { everyPage } from "./pages.ts";
import { advise, clockTime, oneLine, paint, report, table } from "./terminal.ts";

type Graph = OutputOf<"graph_get">;
type Node = Graph["tasks"][number];
type Evidence = OutputOf<"graph_evidence">["items"][number];

function stageOf({ status, attempts = [], unchecked, contractOutdated, waitingOn }: Node): string {
  const progress = waitingOn ? "held up" : attempts.findLast(({ kind }) => kind === "work")?.status;
  const stage = status === "in_progress" ? (progress ?? status) : status;
  return [stage, unchecked && status !== "skipped" && "unchecked", contractOutdated && "old contract"]
    .filter(Boolean)
    .join(", ");
}

function graphInWords({
  id,
  name,
  status,
  branch,
  landedCommit,
  landedBranch,
  tasks,
  detail,
  pullRequest,
  warnings = [],
}: Graph & { warnings?: string[] }): string {
  const keys = new Map(tasks.map((task) => [task.id, task.key ?? ""]));
  return [
    `${paint("bold", oneLine(name))} (${id}) is ${landedCommit ? "landed" : status}${branch ? `, on ${landedBranch ?? branch}` : ""}.`,
    ...warnings.map((warning) => paint("yellow", oneLine(warning))),
    table(
      ["TASK", "AFTER", "MEMBER", "STATUS", "WHY"],
      tasks.map((task) => [
        task.key ?? "",
        clip(task.blockedBy.map((blocker) => keys.get(blocker)).join(", "), 30) || null,
        task.owner,
        stageOf(task),
        clip(task.reason ?? "", 90),
      ]),
    ),
    ...new Set(tasks.flatMap(({ waitingOn }) => (waitingOn ? paint("yellow", oneLine(waitingOn)) : []))),
    ...(pullRequest ? [oneLine(pullRequest.summary)] : []),
    ...(detail ? [detail] : []),
  ].join("\n\n");
}

function evidenceInWords({ at, text, passed, output, outputId }: Evidence, key: string, { full = false }): string {
  const line = `${paint("dim", clockTime(at))} ${paint("bold", key)}  ${oneLine(text)}`;
  if (!output) return line;
  if (passed && !full) return `${line} ${paint("dim", "(--full shows its output)")}`;
  return `${line}\n${outputInWords(output, outputId)}`;
}

const controls = [
  ["start", "graph_start", "start a draft", fits.draft],
  ["pause", "graph_pause", "start and merge nothing more", fits.running],
  ["resume", "graph_resume", "let a paused graph go on", fits.paused],
  ["cancel", "graph_cancel", "stop it for good; unmerged work is kept", fits.open],
  ["show", "graph_get", "show each task, and why it stands where it does", fits.readable],
] as const;

const interventions: Record<Resolution, string> = {
  retry: "let a task go on in its worktree, with its work kept",
  restart: "begin a task afresh in a new worktree; the old one is kept",
  accept: "take a task's worktree as it stands; it is still checked",
  fail: "stop a task's attempt and mark it as failed",
  skip: "let later tasks go on without it",
};

export async function nodeNamed(
  connection: Connection,
  project_id: string,
  graph_id: string,
  name: string,
): Promise<string> {
  const { tasks } = await connection.call("graph_get", { project_id, graph_id });
  const node = tasks.find(({ id, key = "" }) => id === name || nameKey(key) === nameKey(name));
  if (!node)
    throw new Refusal(
      "not-found",
      `No task ${quote(name)}. Tasks: ${clip(listOf(tasks.map(({ key = "" }) => key)), 500)}.`,
    );
  return node.id;
}

export function graphCommands(graph: Command, connection: Connection): void {
  subcommand(graph, "create <team> <file>", "draft a graph from a YAML or JSON file")
    .option("--start", "start it at once")
    .action(async (project_id, file, options) => {
      const draft = await withGraphFile(file, (plan) => connection.call("graph_create", { ...plan, project_id }));
      report(
        options,
        options.start ? await connection.call("graph_start", { project_id, graph_id: draft.id }) : draft,
        graphInWords,
      );
    });

  subcommand(graph, "edit <team> <graph> <file>", "replace a draft", fits.draft).action(
    async (project_id, graph_id, file, options) => {
      report(
        options,
        await withGraphFile(file, (plan) => connection.call("graph_update", { ...plan, project_id, graph_id })),
        graphInWords,
      );
    },
  );

  subcommand(graph, "delete <team> <graph>", "delete a draft", fits.draft).action(
    async (project_id, graph_id, options) => {
      report(
        options,
        await connection.call("graph_delete", { project_id, graph_id }),
        ({ name }) => `Deleted ${oneLine(name)}.`,
      );
    },
  );

  subcommand(graph, "draft <team> <goal...>", "have the Coordinator draft one").action(
    async (project_id, words, options) => {
      report(
        options,
        await connection.call("graph_draft", { project_id, goal: await wordsOrInput(words) }),
        () => "The Coordinator has the goal. Its draft will show in: troupe approvals",
      );
    },
  );

  subcommand(graph, "list <team>", "list the graphs").action(async (project_id, options) => {
    report(options, await everyPage((page) => connection.call("graph_list", { project_id, ...page })), ({ items }) =>
      items.length === 0
        ? "No graphs. Give the team a goal with: troupe run"
        : table(
            ["GRAPH", "NAME", "STATUS", "TASKS"],
            items.map((it) => [
              it.id,
              it.name,
              it.landedCommit ? "landed" : it.status,
              Object.entries(it.counts)
                .map(([status, count]) => `${count} ${status}`)
                .join(", "),
            ]),
          ),
    );
  });

  for (const [verb, operation, description, fit] of controls) {
    subcommand(graph, `${verb} <team> <graph>`, description, fit).action(async (project_id, graph_id, options) => {
      const shown = await connection.call(operation, { project_id, graph_id });
      report(options, shown, graphInWords);
      if (connection.offline && shown.status === "running")
        advise("No host is running, so the graph waits. Start one with: troupe serve");
    });
  }

  for (const resolution of resolutions) {
    subcommand(graph, `${resolution} <team> <graph> <task> [comment...]`, interventions[resolution], fits.underway)
      .option("--outcome <text>", "for later tasks to branch on")
      .action(async (project_id, graph_id, name, words, options) => {
        const task_id = await nodeNamed(connection, project_id, graph_id, name);
        const task = await connection.call("task_resolve", {
          project_id,
          task_id,
          resolution,
          comment: await wordsOrInput(words),
          outcome: options.outcome,
        });
        report(options, task, () => `${task.key}: ${stageOf(task)}.`);
      });
  }

  subcommand(graph, "log <team> <graph> [task]", "show the evidence and the scheduler's reasons", fits.readable)
    .option("--full", "also print the output of checks that passed")
    .action(async (project_id, graph_id, name, options) => {
      const task_id = name && (await nodeNamed(connection, project_id, graph_id, name));
      const keys = new Map(
        (await connection.call("graph_get", { project_id, graph_id })).tasks.map(({ id, key }) => [id, key]),
      );
      report(
        options,
        await everyPage((page) => connection.call("graph_evidence", { project_id, graph_id, task_id, ...page })),
        ({ items }) =>
          items.map((item) => evidenceInWords(item, keys.get(item.taskId) ?? "", options)).join("\n") ||
          "Nothing has happened yet.",
      );
    });
}
