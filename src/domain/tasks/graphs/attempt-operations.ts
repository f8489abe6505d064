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

const handedIn = taskView.extend({ note: z.string().describe("What happens next.") });

export const taskSubmit = teamOperation({
  name: "task_submit",
  description: "Hand in your task or review. It ends your turn, so call it last.",
  allow: members,
  reach: "turn",
  input: z.object({
    summary: field.text.describe("What you did and checked. The operator and later tasks read it."),
    outcome: field.optionalLine.describe("Only if your brief names outcomes: one of those."),
  }),
  output: handedIn,
  async run(context, { summary, outcome }) {
    const attempt = await ownAttempt(context, "The summary", summary);
    await submitAttempt(context, attempt, summary, outcome ?? null);
    const note =
      attempt.kind === "review"
        ? "Your review is recorded."
        : "Handed in. The host now checks it, and tells you if anything must change.";
    return { ...(await viewTaskById(context, attempt.task_id)), note };
  },
});

export const taskBlocked = teamOperation({
  name: "task_blocked",
  description: "Give up your task to the operator, saying what you need. It ends your turn.",
  allow: members,
  reach: "turn",
  input: z.object({ reason: field.text }),
  output: handedIn,
  async run(context, { reason }) {
    const attempt = await ownAttempt(context, "The reason", reason);
    await reportBlocked(context, attempt, reason);
    return {
      ...(await viewTaskById(context, attempt.task_id)),
      note: "The operator has been told. Do no more on it until you hear.",
    };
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
