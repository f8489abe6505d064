import { sql } from "kysely";
import { isMemberName, OPERATOR } from "../../../core/actor.ts";
import { newId } from "../../../core/id.ts";
import { listOf, nameKey, quote } from "../../../core/text.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { noteFinished } from "../../knowledge/decisions/reviews.ts";
import type { WakeCause } from "../../messaging/breaker.ts";
import { wake } from "../../messaging/breaker.ts";
import { recordProgress } from "../../messaging/exchange-limits.ts";
import { notify } from "../../messaging/message-log.ts";
import type { Task } from "../tasks.ts";
import {
  checkRoomForTasks,
  clearReminders,
  countForDependents,
  dependentsOf,
  isSettled,
  isUnfinished,
  taskRefusal,
  tasksOf,
  UNFINISHED,
  updateTask,
} from "../tasks.ts";
import { outcomeOf } from "./action-rules.ts";
import { indexScopes } from "./write-scopes.ts";

/** A board task that a member could be working on stands in that member's queue. Joining it wakes the member. */
export async function requeue(context: TeamContext, task: Task, cause: WakeCause, mover?: string): Promise<void> {
  const { id, owner, subject, topic } = task;
  const queue = owner && isMemberName(owner) && isUnfinished(task) && task.waiting === 0 ? `member ${owner}` : null;
  if (queue === task.queue) return;
  await context.tx.updateTable("tasks").set({ queue }).where("id", "=", id).execute();
  await clearReminders(context, id);
  if (!queue || !owner || owner === mover) return;
  const text = `Task ${id}, ${quote(subject)}, is yours and is ready. Read it with task_get, and complete it with task_update.`;
  await wake(context, owner, cause, { topic, text });
}

const causedBy = (mover: string): WakeCause => (mover === OPERATOR ? "operator" : "member");

async function leadsTo({ tx }: TeamContext, id: string, blockers: string[]): Promise<boolean> {
  const found = await tx
    .withRecursive("later", (db) =>
      db
        .selectFrom("task_edges")
        .select("task_id")
        .where("blocker_id", "=", id)
        .union(
          db.selectFrom("later").innerJoin("task_edges as e", "e.blocker_id", "later.task_id").select("e.task_id"),
        ),
    )
    .selectFrom("later")
    .select("task_id")
    .where("task_id", "in", blockers)
    .executeTakeFirst();
  return found !== undefined;
}

/** Replaces a task's blockers, and returns how many of them are unfinished. */
async function setBlockers(context: TeamContext, id: string, given: string[]): Promise<number> {
  const { tx } = context;
  const ids = [...new Set(given)];
  if (ids.includes(id)) throw taskRefusal("cycle", "A task cannot block itself.");
  await tx.deleteFrom("task_edges").where("task_id", "=", id).execute();
  if (ids.length === 0) return 0;
  const blockers = await tasksOf(context)
    .select(["id", "status"])
    .where("id", "in", ids)
    .where("status", "!=", "deleted")
    .execute();
  const missing = ids.find((wanted) => !blockers.some((blocker) => blocker.id === wanted));
  if (missing) throw taskRefusal("missing-blocker", `blocked_by: there is no task ${quote(missing)}.`);
  if (await leadsTo(context, id, ids))
    throw taskRefusal("cycle", `That would make a cycle: one of those tasks already waits for ${id}.`);
  await tx
    .insertInto("task_edges")
    .values(ids.map((blocker_id) => ({ task_id: id, blocker_id })))
    .execute();
  return blockers.filter((blocker) => !isSettled(blocker)).length;
}

type Fields = Pick<Task, "subject" | "description" | "owner" | "creator" | "topic" | "write_scopes">;

export const newTask = ({ team, now }: TeamContext, fields: Fields): Task => ({
  ...fields,
  id: newId("task"),
  team_id: team.id,
  status: "pending",
  revision: 1,
  was_completed: 0,
  waiting: 0,
  queue: null,
  reason: "",
  graph_id: null,
  key: null,
  spec: null,
  outcome: null,
  summary: null,
  checked_by: null,
  merged: null,
  contract_id: null,
  contract_version: null,
  created_at: now,
  updated_at: now,
});

export async function createTask(context: TeamContext, fields: Fields, blockers: string[]): Promise<Task> {
  await checkRoomForTasks(context, 1);
  const task = newTask(context, fields);
  await context.tx.insertInto("tasks").values(task).execute();
  task.waiting = await setBlockers(context, task.id, blockers);
  if (task.waiting > 0)
    await context.tx.updateTable("tasks").set({ waiting: task.waiting }).where("id", "=", task.id).execute();
  await indexScopes(context, task);
  await requeue(context, task, causedBy(task.creator), task.creator);
  context.emit("task.updated", { id: task.id, graphId: null });
  return task;
}

/** Other unfinished tasks that have this one's subject. */
export async function duplicateWarnings(context: TeamContext, { id, subject }: Task): Promise<string[]> {
  const twins = await tasksOf(context)
    .select(["id", "owner"])
    .where(sql`lower(subject)`, "=", sql`lower(${subject})`)
    .where("status", "not in", ["completed", "deleted", "skipped"])
    .where("id", "!=", id)
    .limit(3)
    .execute();
  return twins.map(
    (twin) =>
      `${twin.id}${twin.owner ? `, which ${twin.owner} has,` : ""} has the same subject. Delete one if it is a duplicate.`,
  );
}

/** `before` is the task as it was before it was completed. */
async function noteCompleted(context: TeamContext, before: Task, cause: WakeCause): Promise<void> {
  const { id, topic } = before;
  for (const freed of await countForDependents(context, id, -1)) await requeue(context, freed, cause);
  if (before.was_completed) return;
  await recordProgress(context, topic);
  if (nameKey(topic) === DEFAULT_TOPIC) return;
  const open = tasksOf(context).select("id").where("status", "in", UNFINISHED).where("topic", "=", topic);
  if (!(await open.limit(1).executeTakeFirst())) await noteFinished(context, topic);
}

/** Makes a change that the board's rules have allowed, with all that follows from it. */
export async function changeTask(
  context: TeamContext,
  before: Task,
  change: Partial<Task>,
  mover: string,
  blockers?: string[],
): Promise<Task> {
  const { id } = before;
  if (change.status === "deleted") {
    const dependents = await dependentsOf(context, id).select(["id", "subject"]).limit(10).execute();
    if (dependents.length > 0)
      throw taskRefusal(
        "has-dependents",
        `${id} still blocks ${listOf(dependents.map((it) => `${it.id}, ${quote(it.subject)}`))}.`,
      );
    await setBlockers(context, id, []);
  }
  if (change.write_scopes) await indexScopes(context, { ...before, status: "deleted" });
  const task = await updateTask(context, id, {
    ...change,
    was_completed: change.status === "completed" ? 1 : undefined,
    waiting: blockers && (await setBlockers(context, id, blockers)),
  });
  await indexScopes(context, task);
  await requeue(context, task, causedBy(mover), mover);
  if (change.status === "completed") await noteCompleted(context, before, causedBy(mover));
  if (before.status === "completed" && task.status === "pending") {
    for (const blocked of await countForDependents(context, id, 1)) await requeue(context, blocked, causedBy(mover));
  }
  const { owner } = before;
  if (
    owner &&
    isMemberName(owner) &&
    owner !== mover &&
    before.queue &&
    (task.owner !== owner || !isUnfinished(task))
  ) {
    await notify(context, {
      to: owner,
      topic: task.topic,
      text: `Task ${id} is no longer yours to do: ${mover} changed it.`,
    });
  }
  return task;
}

export async function releaseTasksOf(context: TeamContext, member: string): Promise<void> {
  const owned = tasksOf(context)
    .selectAll()
    .where("status", "in", UNFINISHED)
    .where("owner", "=", member)
    .where("graph_id", "is", null);
  for (const task of await owned.execute()) await changeTask(context, task, outcomeOf("release", null), member);
}
