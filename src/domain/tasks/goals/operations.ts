import { z } from "zod";
import { iso } from "../../../core/clock.ts";
import * as field from "../../../core/fields.ts";
import { goalStatuses } from "../../../core/vocabulary.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { everyone, owner, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { messageView, viewMessage } from "../../messaging/message-view.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { activeMember, activeMembers } from "../../teams/members.ts";
import { startingWarnings } from "../graphs/graph-repository.ts";
import { makeGraph } from "../graphs/new-graph.ts";
import type { Goal } from "./goals.ts";
import { goalById, goalsOf, titleOf } from "./goals.ts";
import type { GoalRequest } from "./planning.ts";
import { askForPlan, recordGoal, standingReviewer } from "./planning.ts";

const goalView = z.object({
  id: z.string(),
  text: z.string(),
  topic: z.string(),
  status: z.enum(goalStatuses),
  graphId: z.string().nullable().describe("The latest graph that was made for it."),
  createdAt: z.string(),
});

const viewGoal = ({ id, text, topic, status, graph_id: graphId, created_at }: Goal) => ({
  id,
  text,
  topic,
  status,
  graphId,
  createdAt: iso(created_at),
});

/** A small job needs no plan: it is a graph of one task. */
async function giveToMember(steps: StepwiseContext, request: GoalRequest, to: string) {
  const { name: assignee } = await activeMember(steps, to);
  const name = titleOf(request.text);
  const mutates = steps.team.workspace !== null;
  const reviewer = mutates ? standingReviewer(await activeMembers(steps), assignee)?.name : undefined;
  const tasks = [{ key: "task", subject: name, assignee, reviewer, mutates }];
  return makeGraph(steps, { name, tasks, ...request }, async (context, make) => {
    const note = { to: assignee, wakes: [], kind: "note", topic: request.topic ?? name, text: request.text } as const;
    const message = await postAsOperator(context, note);
    const goal = await recordGoal(context, request, message);
    return { message, goal, ...(await make(goal)) };
  });
}

export const graphDraft = stepwiseOperation({
  name: "graph_draft",
  description:
    "Give the team a goal. The Coordinator plans a graph for it, which shows in the approvals inbox unless it is to start.",
  allow: owner,
  input: z.object({
    goal: field.text,
    topic: field.optionalLine,
    start: z.boolean().default(false).describe("Start the graph as soon as it is planned."),
    to: field.optionalLine.describe("Make it one task for this member, with no plan."),
    base: field.optionalLine.describe(
      "The branch to start from and land on. Default: the team's, or the one that is checked out.",
    ),
  }),
  output: messageView.extend({
    goalId: z.string(),
    graphId: z.string().nullable().describe("Null until it is planned."),
    warnings: z.array(z.string()),
  }),
  async run(steps, { goal: text, topic, start: starts, to, base }) {
    const request = { text, topic, starts, base };
    // These are found out before a model is paid to plan.
    const warnings = await startingWarnings(steps, request);
    const { message, goal } = to
      ? await giveToMember(steps, request, to)
      : await steps.change((context) => askForPlan(context, request));
    return {
      ...(await viewMessage(steps, message)),
      goalId: goal.id,
      graphId: (await goalById(steps, goal.id)).graph_id,
      warnings,
    };
  },
});

export const goalGet = teamOperation({
  name: "goal_get",
  description: "Show a goal, and the graph that was made for it.",
  allow: everyone,
  effect: "reads",
  input: z.object({ goal_id: field.reference }),
  output: goalView,
  run: async (context, { goal_id }) => viewGoal(await goalById(context, goal_id)),
});

export const goalList = teamOperation({
  name: "goal_list",
  description: "List the team's goals, newest first.",
  allow: everyone,
  effect: "reads",
  input: z.object({ status: z.enum(goalStatuses).optional(), ...pageInput }),
  output: pageOf(goalView),
  async run(context, { status, ...page }) {
    const goals = status ? goalsOf(context).where("status", "=", status) : goalsOf(context);
    return mapPage(await readPage(goals, "id", page, "desc"), viewGoal);
  },
});
