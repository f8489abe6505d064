import { sql } from "kysely";
import { Refusal } from "../../core/errors.ts";
import { pastLimit } from "../../core/limits.ts";
import { quote } from "../../core/text.ts";
import { prepared } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import { withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";

export type Task = Row<"tasks">;

export const UNFINISHED = ["pending", "in_progress"] as const;
export const isUnfinished = ({ status }: Pick<Task, "status">) => status === "pending" || status === "in_progress";

/** Whether the tasks that it blocks may go on. */
export const isSettled = ({ status }: Pick<Task, "status">) => status === "completed" || status === "skipped";

export const taskRefusal = (reason: string, message: string) => new Refusal("team-rejected", message, { reason });

export const tasksOf = ({ tx, team }: TeamContext) => tx.selectFrom("tasks").where("tasks.team_id", "=", team.id);

const findTask = (context: TeamContext, id: string) =>
  tasksOf(context).selectAll().where("id", "=", id).executeTakeFirst();

export async function taskById(context: TeamContext, id: string): Promise<Task> {
  const task = await findTask(context, id);
  if (!task) throw new Refusal("not-found", `No task ${quote(id)} in ${context.team.name}. See task_list.`);
  return task;
}

export async function updateTask(context: TeamContext, id: string, change: Partial<Task>): Promise<Task> {
  const task = await context.tx
    .updateTable("tasks")
    .set((eb) => ({ ...change, revision: eb("revision", "+", 1), updated_at: context.now }))
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
  context.emit("task.updated", { id, graphId: task.graph_id });
  return task;
}

export const blockersOf = ({ tx }: TeamContext, id: string) =>
  tx
    .selectFrom("task_edges")
    .innerJoin("tasks", "tasks.id", "blocker_id")
    .where("task_id", "=", id)
    .orderBy("blocker_id");

export const dependentsOf = ({ tx }: TeamContext, id: string) =>
  tx.selectFrom("task_edges").innerJoin("tasks", "tasks.id", "task_id").where("blocker_id", "=", id).orderBy("task_id");

/** A task has settled (-1) or been reopened (1). Returns the tasks that this frees or blocks. */
export async function countForDependents({ tx }: TeamContext, id: string, step: 1 | -1): Promise<Task[]> {
  const dependents = await tx
    .updateTable("tasks")
    .set((eb) => ({ waiting: eb("waiting", "+", step) }))
    .where("id", "in", tx.selectFrom("task_edges").select("task_id").where("blocker_id", "=", id))
    .returningAll()
    .execute();
  return dependents
    .filter((task) => isUnfinished(task) && task.waiting === Math.max(step, 0))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

export async function checkRoomForTasks(context: TeamContext, more: number): Promise<void> {
  const { limits } = context.settings;
  const { live } = await tasksOf(context)
    .select((eb) => eb.fn.countAll<number>().as("live"))
    .where("status", "in", UNFINISHED)
    .executeTakeFirstOrThrow();
  if (live + more > limits.tasks) throw pastLimit(limits, "tasks", `The board of ${context.team.name}`);
}

const headAfter = prepared((db, teamId: string, queue: string) =>
  db
    .selectFrom("tasks")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("queue", ">", queue)
    .orderBy("queue")
    .orderBy("reason")
    .orderBy("id")
    .limit(sql.lit(1)),
);

/** The first task of each queue, at one index lookup a queue. */
export async function queueHeads(context: TeamContext): Promise<(Task & { queue: string })[]> {
  const heads = [];
  for (let after = ""; ; ) {
    const [head] = await headAfter(context.tx, context.team.id, after);
    if (!head?.queue) return heads;
    after = head.queue;
    heads.push({ ...head, queue: after });
  }
}

/** The inbox subject, and the nudge, for a task that is not getting done. */
export const taskSubject = (id: string) => `task:${id}`;

export async function clearReminders(context: TeamContext, id: string): Promise<void> {
  await withdrawApproval(context, taskSubject(id));
  await context.tx
    .deleteFrom("nudges")
    .where("team_id", "=", context.team.id)
    .where("subject", "=", taskSubject(id))
    .execute();
}
