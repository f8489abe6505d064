import { isMemberName } from "../../../core/actor.ts";
import { newId } from "../../../core/id.ts";
import { listOf, nameKey, quote } from "../../../core/text.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import type { Scope } from "../../kernel/context.ts";
import { noteFinished } from "../../knowledge/decisions/reviews.ts";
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
  rejected,
  tasksOf,
  UNFINISHED,
  updateTask,
} from "../tasks.ts";
import { outcomeOf } from "./action-rules.ts";
import { indexScopes } from "./write-scopes.ts";

/** A board task that a member could be working on stands in that member's queue. Joining it wakes the member. */
export async function requeue(scope: Scope, task: Task, mover?: string): Promise<void> {
  const { id, owner, subject, topic } = task;
  const queue = owner && isMemberName(owner) && isUnfinished(task) && task.waiting === 0 ? `member ${owner}` : null;
  if (queue === task.queue) return;
  await scope.tx.updateTable("tasks").set({ queue }).where("id", "=", id).execute();
  await clearReminders(scope, id);
  if (!queue || !owner || owner === mover) return;
  const text = `Task ${id}, ${quote(subject)}, is yours and is ready. Read it with task_get, and complete it with task_update.`;
  await notify(scope, { to: owner, wakes: [owner], topic, text });
}

async function leadsTo({ tx }: Scope, id: string, blockers: string[]): Promise<boolean> {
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
async function setBlockers(scope: Scope, id: string, given: string[]): Promise<number> {
  const { tx } = scope;
  const ids = [...new Set(given)];
  if (ids.includes(id)) throw rejected("cycle", "A task cannot block itself.");
  await tx.deleteFrom("task_edges").where("task_id", "=", id).execute();
  if (ids.length === 0) return 0;
  const blockers = await tasksOf(scope)
    .select(["id", "status"])
    .where("id", "in", ids)
    .where("status", "!=", "deleted")
    .execute();
  const missing = ids.find((wanted) => !blockers.some((blocker) => blocker.id === wanted));
  if (missing) throw rejected("missing-blocker", `blocked_by: there is no task ${quote(missing)}.`);
  if (await leadsTo(scope, id, ids))
    throw rejected("cycle", `That would make a cycle: one of those tasks already waits for ${id}.`);
  await tx
    .insertInto("task_edges")
    .values(ids.map((blocker_id) => ({ task_id: id, blocker_id })))
    .execute();
  return blockers.filter((blocker) => !isSettled(blocker)).length;
}

type Fields = Pick<Task, "subject" | "description" | "owner" | "creator" | "topic" | "write_scopes">;

export const newTask = ({ team, now }: Scope, fields: Fields): Task => ({
  ...fields,
  id: newId("task"),
  team_id: team.id,
  status: "pending",
  revision: 1,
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

export async function createTask(scope: Scope, fields: Fields, blockers: string[]): Promise<Task> {
  await checkRoomForTasks(scope, 1);
  const task = newTask(scope, fields);
  await scope.tx.insertInto("tasks").values(task).execute();
  task.waiting = await setBlockers(scope, task.id, blockers);
  if (task.waiting > 0)
    await scope.tx.updateTable("tasks").set({ waiting: task.waiting }).where("id", "=", task.id).execute();
  await indexScopes(scope, task);
  await requeue(scope, task, task.creator);
  scope.announce("task.updated", { id: task.id, graphId: null });
  return task;
}

async function noteCompleted(scope: Scope, { id, topic }: Task): Promise<void> {
  await recordProgress(scope, topic);
  for (const freed of await countForDependents(scope, id, -1)) await requeue(scope, freed);
  if (nameKey(topic) === DEFAULT_TOPIC) return;
  const open = tasksOf(scope).select("id").where("status", "in", UNFINISHED).where("topic", "=", topic);
  if (!(await open.limit(1).executeTakeFirst())) await noteFinished(scope, topic);
}

/** Makes a change that the board's rules have allowed, with all that follows from it. */
export async function changeTask(
  scope: Scope,
  before: Task,
  change: Partial<Task>,
  mover: string,
  blockers?: string[],
): Promise<Task> {
  const { id } = before;
  if (change.status === "deleted") {
    const dependents = await dependentsOf(scope, id).select("id").limit(10).execute();
    if (dependents.length > 0)
      throw rejected("has-dependents", `${id} still blocks ${listOf(dependents.map((it) => it.id))}.`);
    await setBlockers(scope, id, []);
  }
  if (change.write_scopes) await indexScopes(scope, { ...before, status: "deleted" });
  const task = await updateTask(scope, id, {
    ...change,
    waiting: blockers && (await setBlockers(scope, id, blockers)),
  });
  await indexScopes(scope, task);
  await requeue(scope, task, mover);
  if (change.status === "completed") await noteCompleted(scope, task);
  if (before.status === "completed" && task.status === "pending") {
    for (const blocked of await countForDependents(scope, id, 1)) await requeue(scope, blocked);
  }
  const { owner } = before;
  if (
    owner &&
    isMemberName(owner) &&
    owner !== mover &&
    before.queue &&
    (task.owner !== owner || !isUnfinished(task))
  ) {
    await notify(scope, {
      to: owner,
      topic: task.topic,
      text: `Task ${id} is no longer yours to do: ${mover} changed it.`,
    });
  }
  return task;
}

export async function releaseTasksOf(scope: Scope, member: string): Promise<void> {
  const owned = tasksOf(scope)
    .selectAll()
    .where("status", "in", UNFINISHED)
    .where("owner", "=", member)
    .where("graph_id", "is", null);
  for (const task of await owned.execute()) await changeTask(scope, task, outcomeOf("release", null), member);
}
