import { existsSync } from "node:fs";
import { z } from "zod";
import type { MemberActor } from "../../../core/actor.ts";
import * as field from "../../../core/fields.ts";
import { changesBetween, changesView } from "../../../workspace/git/changes.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { members, ownerAndViewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { authorOf } from "../../knowledge/authorship.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import { teamOfTask, viewTaskById } from "../task-lookup.ts";
import { taskView } from "../task-view.ts";
import { taskRefusal } from "../tasks.ts";
import { reportBlocked, submitAttempt } from "./attempt-outcomes.ts";
import type { Attempt } from "./attempts.ts";
import { currentAttempt, lastWorkOn } from "./attempts.ts";
import { machineOf, repositoryOf } from "./graph-repository.ts";
import { graphNamed, nodeById } from "./graphs.ts";
import { checkoutAt } from "./worktree-names.ts";

async function ownAttempt(context: TeamContext & { actor: MemberActor }, what: string, text: string): Promise<Attempt> {
  const attempt = await currentAttempt(context, context.actor.name);
  if (!attempt)
    throw taskRefusal("no-attempt", "You have no graph task in hand. A board task is completed with task_update.");
  screenOrRefuse(context, authorOf(context.actor), what, [text]);
  return attempt;
}

export const taskSubmit = teamOperation({
  name: "task_submit",
  description: "Hand in your graph task, then end your turn. The host checks it, and wakes you if it fails.",
  allow: members,
  reach: "turn",
  input: z.object({ summary: field.text, outcome: field.optionalLine }),
  output: taskView,
  async run(context, { summary, outcome }) {
    const attempt = await ownAttempt(context, "The summary", summary);
    await submitAttempt(context, attempt, summary, outcome ?? null);
    return viewTaskById(context, attempt.task_id);
  },
});

export const taskBlocked = teamOperation({
  name: "task_blocked",
  description: "Give your graph task to the operator, saying what you need, then end your turn.",
  allow: members,
  reach: "turn",
  input: z.object({ reason: field.text }),
  output: taskView,
  async run(context, { reason }) {
    const attempt = await ownAttempt(context, "The reason", reason);
    await reportBlocked(context, attempt, reason);
    return viewTaskById(context, attempt.task_id);
  },
});

export const taskDiff = stepwiseOperation({
  name: "task_diff",
  description: "What a node's latest attempt has changed, committed or not.",
  allow: ownerAndViewers,
  effect: "reads",
  teamOf: teamOfTask,
  input: z.object({ task_id: field.reference }),
  output: z.object({ changes: changesView }),
  async run(steps, { task_id }) {
    const graph = await graphNamed(steps, (await nodeById(steps, task_id)).graph_id);
    const { stage, preparation, notice_id, worktree, base, head, branch } = (await lastWorkOn(steps, task_id)) ?? {};
    if (!graph.branch || !worktree || !branch) return { changes: [] };
    const repository = repositoryOf(machineOf(steps), graph);
    const isUntouched = preparation === "cut" && notice_id === null;
    if (stage === "completed" || stage === "merging" || isUntouched || !existsSync(worktree))
      return { changes: base && head ? await changesBetween(repository.git, base, head) : [] };
    return {
      changes: await checkoutAt(repository, worktree, branch).changesSince(await repository.tipOf(graph.branch)),
    };
  },
});
