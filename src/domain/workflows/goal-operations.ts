import { z } from "zod";
import * as field from "../../core/fields.ts";
import { goalOnForge, issueNumberIn } from "../forges/goals.ts";
import { owner, stepwiseOperation } from "../kernel/operation.ts";
import { attachmentIds } from "../messaging/attachments.ts";
import { messageView, viewMessage } from "../messaging/message-view.ts";
import { goalById } from "../tasks/goals/goals.ts";
import { giveToMember } from "../tasks/goals/one-task-goal.ts";
import { askForPlan } from "../tasks/goals/planning.ts";
import { startingWarnings } from "../tasks/graphs/graph-repository.ts";

export const graphDraft = stepwiseOperation({
  name: "graph_draft",
  description:
    "Give the team a goal. The Coordinator plans a graph for it, which shows in the approvals inbox unless it is to start.",
  allow: owner,
  input: z.object({
    goal: field.text.describe("In words, or `#123` for an issue on the team's forge."),
    topic: field.optionalLine,
    start: z.boolean().default(false).describe("Start the graph as soon as it is planned."),
    to: field.optionalLine.describe("Make it one task for this member, with no plan."),
    base: field.optionalLine.describe(
      "The branch to start from and land on. Default: the team's, or the one that is checked out.",
    ),
    attachments: attachmentIds,
    publish: z
      .boolean()
      .optional()
      .describe("Start from the forge's copy of the base, and open a pull request for the result."),
  }),
  output: messageView.extend({
    goalId: z.string(),
    graphId: z.string().nullable().describe("Null until it is planned."),
    warnings: z.array(z.string()),
  }),
  async run(steps, { goal: text, topic, start: starts, to, base, attachments, publish = false }) {
    const asked = { text, topic, starts, base, attachments };
    const { request, record } =
      publish || issueNumberIn(text)
        ? await goalOnForge(steps, asked, publish)
        : { request: asked, record: async () => {} };
    // These are found out before a model is paid to plan.
    const warnings = publish ? [] : await startingWarnings(steps, request);
    const { message, goal } = to
      ? await giveToMember(steps, request, to, record)
      : await steps.change(async (context) => {
          const given = await askForPlan(context, request);
          await record(context, given.goal);
          return given;
        });
    return {
      ...(await viewMessage(steps, message)),
      goalId: goal.id,
      graphId: (await goalById(steps, goal.id)).graph_id,
      warnings,
    };
  },
});
