// What a turn is told and spared because of the task that it has in hand, or has had.

import { HOST } from "../../core/actor.ts";
import { clip } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Mail } from "../messaging/mail.ts";
import { goalOfGraph } from "../tasks/goals/goals.ts";
import type { AttemptContext } from "../tasks/graphs/attempts.ts";
import type { Node } from "../tasks/graphs/graphs.ts";
import { blockersOf, tasksOf } from "../tasks/tasks.ts";

const SHOWN = { tasks: 5, summary: 200 };

/** Each task has a conversation of its own, so no other conversation of the member's knows of it. */
export async function earlierTasksOf(context: TeamContext, member: string, inHand: Node | undefined) {
  const done = tasksOf(context)
    .select(["id", "subject", "summary"])
    .where("owner", "=", member)
    .where("status", "=", "completed")
    .where("graph_id", "is not", null);
  // The brief gives the summaries of a task's prerequisites.
  const others = inHand
    ? done.where("id", "not in", blockersOf(context, inHand.id).clearOrderBy().select("blocker_id"))
    : done;
  const tasks = await others.orderBy("updated_at", "desc").limit(SHOWN.tasks).execute();
  return tasks.map(({ id, subject, summary }) => ({ id, subject, youReported: clip(summary ?? "", SHOWN.summary) }));
}

export type EarlierTask = Awaited<ReturnType<typeof earlierTasksOf>>[number];

/**
 * A task's conversation opens with its brief. The notices from before it are about other work, or correct things that this
 * conversation was never told, and the brief repeats the goal.
 */
export async function withoutStaleMail(
  context: TeamContext,
  mail: Mail[],
  { attempt, graph }: AttemptContext,
): Promise<Mail[]> {
  const brief = mail.find(({ id }) => id === attempt.notice_id);
  if (!brief) return mail;
  const goal = await goalOfGraph(context, graph);
  const isStale = ({ seq, mode, sender }: Mail) =>
    seq < brief.seq && mode !== "wake" && (sender === HOST || seq === goal?.seq);
  return mail.filter((item) => !isStale(item));
}

/** What memory is matched against. A brief's own words, such as "task" and "check", would match everything. */
export async function subjectOfWork(context: TeamContext, { node, graph }: AttemptContext): Promise<string> {
  return [node.subject, node.description, (await goalOfGraph(context, graph))?.text].filter(Boolean).join("\n");
}
