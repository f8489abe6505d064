import type { Command } from "commander";
import { clip, listOf } from "../../core/text.ts";
import type { TaskAction } from "../../core/vocabulary.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { number, subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { indent, oneLine, paint, report, table } from "./terminal.ts";

type Task = OutputOf<"task_get">;

const standing = ({ status, ready }: Task) => (status === "pending" ? (ready ? "ready" : "blocked") : status);

const taskTable = (tasks: Task[]) =>
  table(
    ["TASK", "REV", "STATUS", "OWNER", "SUBJECT"],
    tasks.map((task) => [task.id, task.revision, standing(task), task.owner, clip(task.subject, 70)]),
  );

const taskInWords = (task: Task) =>
  [
    taskTable([task]),
    task.description && indent(task.description),
    task.blockedBy.length > 0 && `Blocked by: ${listOf(task.blockedBy)}`,
    task.writeScopes.length > 0 && `Writes: ${oneLine(listOf(task.writeScopes))}`,
    oneLine(task.waitingOn ?? task.reason ?? ""),
    ...task.warnings.map((warning) => paint("yellow", oneLine(warning))),
  ]
    .filter(Boolean)
    .join("\n");

const actions: [TaskAction, usage: string, description: string][] = [
  ["claim", "claim <team> <task>", "take a ready task yourself"],
  ["release", "release <team> <task>", "leave it with no owner"],
  ["complete", "complete <team> <task>", "mark a board task as done"],
  ["reopen", "reopen <team> <task>", "undo that"],
  ["delete", "delete <team> <task>", "delete a task that nothing depends on"],
  ["reassign", "assign <team> <task> [member]", "give it to a member, who is woken when it is ready"],
  ["set_dependencies", "depend <team> <task> [blockers...]", "set the tasks that it waits for"],
  ["edit", "edit <team> <task>", "change its text, write scopes or blockers"],
];

const withText = (command: Command) =>
  command
    .option("--description <text>", "what is to be done")
    .option("--writes <paths>", "the paths that it will change, with commas between");

export function taskCommands(program: Command, connection: Connection): void {
  const task = program.command("task").description("the team's shared board");

  withText(subcommand(task, "create <team> <subject...>", "put a task on the board"))
    .option("--after <tasks>", "the tasks that it waits for")
    .option("--owner <member>", "who is to do it")
    .option("--topic <name>", "where it is discussed")
    .action(async (project_id, words, options) => {
      const { description, writes: write_scopes, after: blocked_by, owner, topic } = options;
      report(
        options,
        await connection.call("task_create", {
          project_id,
          subject: await wordsOrInput(words),
          description,
          write_scopes,
          blocked_by,
          owner,
          topic,
        }),
        taskInWords,
      );
    });

  subcommand(task, "list <team>", "list the tasks")
    .option("--status <status>", "pending, in_progress, completed, failed or skipped")
    .option("--owner <member>", "only this member's")
    .option("--ready", "only those that could start now")
    .action(async (project_id, options) => {
      const { status, owner, ready } = options;
      const tasks = await everyPage((page) =>
        connection.call("task_list", { project_id, status, owner, ready, ...page }),
      );
      report(options, tasks, ({ items }) =>
        items.length > 0 ? taskTable(items) : "No tasks. Add one with: troupe task create",
      );
    });

  subcommand(task, "show <team> <task>", "show a task").action(async (project_id, task_id, options) => {
    report(options, await connection.call("task_get", { project_id, task_id }), taskInWords);
  });

  for (const [action, usage, description] of actions) {
    const command = subcommand(task, usage, description).option(
      "--revision <number>",
      "refuse unless it is still at this revision (default: its current one)",
      number,
    );
    if (action === "edit")
      withText(command)
        .option("--subject <text>", "its one-line name")
        .option("--after <tasks>", "the tasks that it waits for, or none");
    command.action(async () => {
      const [project_id, task_id, more] = command.processedArgs;
      const options = command.opts();
      const expected_revision =
        options.revision ?? (await connection.call("task_get", { project_id, task_id })).revision;
      const { subject, description, writes: write_scopes } = options;
      const given =
        action === "reassign"
          ? { owner: more }
          : { blocked_by: options.after === "none" ? [] : (options.after ?? more), subject, description, write_scopes };
      report(
        options,
        await connection.call("task_update", { project_id, task_id, expected_revision, action, ...given }),
        taskInWords,
      );
    });
  }
}
