import { COORDINATOR } from "../../../core/actor.ts";
import { newId } from "../../../core/id.ts";
import { listOf, slugify, storable } from "../../../core/text.ts";
import { flag } from "../../../store/columns.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Message } from "../../messaging/message-log.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import type { Member } from "../../teams/members.ts";
import { activeMember, activeMembers } from "../../teams/members.ts";
import { ableMembers } from "../graphs/assignees.ts";
import { graphsOf } from "../graphs/graphs.ts";
import type { Goal } from "./goals.ts";
import { framedIssue, goalsOf, titleOf } from "./goals.ts";

export interface GoalRequest {
  text: string;
  topic?: string | undefined;
  starts: boolean;
  base?: string | undefined;
  baseCommit?: string | undefined;
  issue?: number | undefined;
  scheduleId?: string;
  attachments?: string[] | undefined;
}

export async function recordGoal(
  context: TeamContext,
  request: GoalRequest,
  { topic, seq }: Message,
  id = newId("goal"),
): Promise<Goal> {
  const { text, starts, base, baseCommit: base_commit, issue, scheduleId: schedule_id } = request;
  return context.tx
    .insertInto("goals")
    .values({
      id,
      team_id: context.team.id,
      text: storable(text),
      topic,
      seq,
      status: "planning",
      starts: flag(starts),
      base,
      base_commit,
      issue,
      schedule_id,
      created_at: context.now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** The member who reviews when nobody is named, if the team has one in that role. */
export const standingReviewer = (roster: Member[], author?: string) =>
  roster.find((member) => member.role_id === "code-reviewer" && member.name !== author && member.backend !== "peer");

async function planningRequest(
  context: TeamContext,
  id: string,
  { text, starts, issue }: GoalRequest,
  to?: string,
): Promise<string> {
  const check = context.team.check_command;
  const roster = await activeMembers(context);
  const able = ableMembers(roster, { assignee: null, role: null, reviewer: null, mutates: true });
  const reviewer = standingReviewer(roster, to);
  const builders = able.length > 1 ? able.filter((member) => member !== reviewer) : able;
  return [
    "Draft a task graph for this goal with graph_create. Keep each task small enough for one member, and mark those that change files as mutates.",
    `Give it the goal_id ${id}. ${starts ? "It starts as soon as you create it." : "The operator will start it."} Every member who works on it is shown the goal too.`,
    to
      ? `Make it one task, for ${to}.`
      : `Give tasks that change files to: ${listOf(builders.map(({ name }) => name))}.`,
    reviewer && `Name ${reviewer.name} as the reviewer of each task that changes files.`,
    check
      ? "Each change must pass the team's check, which the host runs, so plan no task only to run it."
      : "The team has no check, so nothing will test the changes unless a task does.",
    `\nThe goal:\n${issue ? framedIssue(issue, text) : text}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Gives a goal to the Coordinator. One that starts by itself gets a topic of its own, so that two are not mixed up. */
export async function askForPlan(context: TeamContext, request: GoalRequest, assignee?: string) {
  const id = newId("goal");
  const { name: to } = await activeMember(context, COORDINATOR);
  const topic =
    request.topic ?? (request.starts ? `${slugify(titleOf(request.text), 30)}-${id.slice(-4)}` : "planning");
  const text = await planningRequest(context, id, request, assignee);
  const message = await postAsOperator(context, {
    to,
    wakes: null,
    kind: "note",
    topic,
    text,
    attachments: request.attachments,
  });
  return { message, goal: await recordGoal(context, request, message, id) };
}

/** Whether a schedule's last goal is still being planned or worked on. */
export async function isStillAtWork(context: TeamContext, scheduleId: string): Promise<boolean> {
  const last = await goalsOf(context)
    .where("schedule_id", "=", scheduleId)
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!last?.graph_id) return last?.status === "planning";
  return (await graphsOf(context).where("id", "=", last.graph_id).executeTakeFirst())?.status === "running";
}
