import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import { clip, listOf, nameKey, quote } from "../../core/text.ts";
import type { Resolution } from "../../core/vocabulary.ts";
import { resolutions } from "../../core/vocabulary.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { withGraphFile } from "./graph-file.ts";
import { everyPage, subcommand, wordsOrInput } from "./input.ts";
import { advise, clockTime, diffInColour, indent, oneLine, paint, report, table } from "./terminal.ts";

type Graph = OutputOf<"graph_get">;
type Node = Graph["tasks"][number];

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
    ...(detail ? [detail] : []),
  ].join("\n\n");
}

const controls = [
  ["start", "graph_start", "start a draft"],
  ["pause", "graph_pause", "start and merge nothing more"],
  ["resume", "graph_resume", "let a paused graph go on"],
  ["cancel", "graph_cancel", "stop it for good; unmerged work is kept"],
  ["show", "graph_get", "show each task, and why it stands where it does"],
] as const;

const interventions: Record<Resolution, string> = {
  retry: "let a task go on in its worktree, with its work kept",
  restart: "begin a task afresh in a new worktree; the old one is kept",
  accept: "take a task's worktree as it stands; it is still checked",
  fail: "stop a task's attempt and mark it as failed",
  skip: "let later tasks go on without it",
};

export function graphCommands(program: Command, connection: Connection): void {
  const graph = program.command("graph").description("tasks that the host schedules, checks and merges");

  async function nodeNamed(project_id: string, graph_id: string, name: string): Promise<string> {
    const { tasks } = await connection.call("graph_get", { project_id, graph_id });
    const node = tasks.find(({ id, key = "" }) => id === name || nameKey(key) === nameKey(name));
    if (!node)
      throw new Refusal(
        "not-found",
        `No task ${quote(name)}. Tasks: ${clip(listOf(tasks.map(({ key = "" }) => key)), 500)}.`,
      );
    return node.id;
  }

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

  subcommand(graph, "edit <team> <graph> <file>", "replace a draft").action(
    async (project_id, graph_id, file, options) => {
      report(
        options,
        await withGraphFile(file, (plan) => connection.call("graph_update", { ...plan, project_id, graph_id })),
        graphInWords,
      );
    },
  );

  subcommand(graph, "delete <team> <graph>", "delete a draft").action(async (project_id, graph_id, options) => {
    report(
      options,
      await connection.call("graph_delete", { project_id, graph_id }),
      ({ name }) => `Deleted ${oneLine(name)}.`,
    );
  });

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
        ? "No graphs. Make one with: troupe graph create"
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

  for (const [verb, operation, description] of controls) {
    subcommand(graph, `${verb} <team> <graph>`, description).action(async (project_id, graph_id, options) => {
      const shown = await connection.call(operation, { project_id, graph_id });
      report(options, shown, graphInWords);
      if (connection.offline && shown.status === "running")
        advise("No host is running, so the graph waits. Start one with: troupe serve");
    });
  }

  for (const resolution of resolutions) {
    subcommand(graph, `${resolution} <team> <graph> <task> [comment...]`, interventions[resolution])
      .option("--outcome <text>", "for later tasks to branch on")
      .action(async (project_id, graph_id, name, words, options) => {
        const task_id = await nodeNamed(project_id, graph_id, name);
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

  subcommand(graph, "diff <team> <graph> <task>", "show what a task has changed").action(
    async (project_id, graph_id, name, options) => {
      const task_id = await nodeNamed(project_id, graph_id, name);
      report(
        options,
        await connection.call("task_diff", { project_id, task_id }),
        ({ changes }) => changes.map(({ diff }) => diffInColour(diff)).join("\n") || "It has changed nothing.",
      );
    },
  );

  subcommand(graph, "log <team> <graph> [task]", "show the evidence and the scheduler's reasons").action(
    async (project_id, graph_id, name, options) => {
      const task_id = name && (await nodeNamed(project_id, graph_id, name));
      const keys = new Map(
        (await connection.call("graph_get", { project_id, graph_id })).tasks.map(({ id, key }) => [id, key]),
      );
      report(
        options,
        await everyPage((page) => connection.call("graph_evidence", { project_id, graph_id, task_id, ...page })),
        ({ items }) =>
          items
            .map(
              ({ at, taskId, text, output, outputId }) =>
                `${paint("dim", clockTime(at))} ${paint("bold", keys.get(taskId) ?? "")}  ${oneLine(text)}${output ? `\n${indent(output.trimEnd())}` : ""}${outputId ? `\n${indent(`All of it: troupe output ${outputId}`)}` : ""}`,
            )
            .join("\n") || "Nothing has happened yet.",
      );
    },
  );

  subcommand(graph, "land <team> <graph>", "merge a completed graph into your checked-out branch")
    .option("--into <branch>", "land on this branch, even if that brings in commits that the graph did not make")
    .action(async (project_id, graph_id, options) => {
      report(
        options,
        await connection.call("graph_land", { project_id, graph_id, into: options.into }),
        ({ name, landedCommit, landedBranch }) =>
          `Landed ${oneLine(name)} on ${oneLine(landedBranch ?? "the detached HEAD")} at ${landedCommit?.slice(0, 10)}.`,
      );
    });
}
