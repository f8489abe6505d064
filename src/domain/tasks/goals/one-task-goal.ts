import { Refusal } from "../../../core/errors.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { activeMember, activeMembers } from "../../teams/members.ts";
import { makeGraph } from "../graphs/new-graph.ts";
import type { Goal } from "./goals.ts";
import { framedIssue, titleOf } from "./goals.ts";
import type { GoalRequest } from "./planning.ts";
import { recordGoal, standingReviewer } from "./planning.ts";

/** A small job needs no plan: it is a graph of one task. `also` runs in the change that records the goal. */
export async function giveToMember(
  steps: StepwiseContext,
  request: GoalRequest,
  to: string,
  also: (context: TeamContext, goal: Goal) => Promise<unknown>,
) {
  const { name: assignee, is_system } = await activeMember(steps, to);
  if (is_system)
    throw new Refusal(
      "invalid",
      `to: ${assignee} builds nothing. Name another member, or leave it out to have the goal planned.`,
    );
  const name = titleOf(request.text);
  const mutates = steps.team.workspace !== null;
  const reviewer = mutates ? standingReviewer(await activeMembers(steps), assignee)?.name : undefined;
  const text = request.issue ? framedIssue(request.issue, request.text) : request.text;
  const tasks = [{ key: "task", subject: name, assignee, reviewer, mutates }];
  return makeGraph(steps, { name, tasks, ...request }, async (context, make) => {
    const note = { to: assignee, wakes: [], kind: "note", topic: request.topic ?? name, text } as const;
    const message = await postAsOperator(context, { ...note, attachments: request.attachments });
    const goal = await recordGoal(context, request, message);
    await also(context, goal);
    return { message, goal, ...(await make(goal)) };
  });
}
