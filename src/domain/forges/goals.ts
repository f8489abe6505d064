import { Refusal } from "../../core/errors.ts";
import { visibleText } from "../../core/forge-text.ts";
import { clip, quote } from "../../core/text.ts";
import { flag } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import type { Goal } from "../tasks/goals/goals.ts";
import type { GoalRequest } from "../tasks/goals/planning.ts";
import type { Issue } from "./api/forge.ts";
import type { ForgeLink } from "./connection.ts";
import { openLink } from "./connection.ts";
import { addJob, lastJobFor } from "./jobs.ts";

export const issueNumberIn = (goal: string) => Number(/^\s*#(\d{1,9})\s*$/.exec(goal)?.[1]) || undefined;

export const textOfIssue = ({ title, body }: Issue) =>
  `${visibleText(title)}\n\n${clip(visibleText(body), 20_000)}`.trim();

/** Where work for a pull request starts: the base as the forge has it now. */
export async function fetchBase({ steps, site, remote }: ForgeLink, asked?: string | null) {
  const base = asked ?? steps.team.base ?? site.defaultBranch;
  const baseCommit = await remote.fetch(base);
  if (!baseCommit)
    throw new Refusal("not-found", `${site.repository} has no branch ${quote(base)} on the forge. Push it first.`);
  return { base, baseCommit };
}

/** For a goal of the operator's that is an issue, or is to become a pull request. `record` goes in the change that gives it. */
export async function goalOnForge(steps: StepwiseContext, asked: GoalRequest, publishes: boolean) {
  const link = await openLink(steps);
  const { site, forge } = link;
  const number = issueNumberIn(asked.text);
  const issue = number ? await forge.issue(number) : undefined;
  if (number && (!issue || issue.isPull)) throw new Refusal("not-found", `${site.repository} has no issue #${number}.`);
  const request: GoalRequest = {
    ...asked,
    ...(issue && { issue: number, text: textOfIssue(issue) }),
    ...(publishes && (await fetchBase(link, asked.base))),
  };

  async function record(context: TeamContext, goal: Goal): Promise<void> {
    const earlier = number ? await lastJobFor(context, site, number) : undefined;
    if (earlier && earlier.stage !== "ending" && earlier.stage !== "ended")
      throw new Refusal("conflict", `The team has issue #${number} already. See: troupe forge status`);
    const base = publishes ? request.base : undefined;
    await addJob(context, site, { stage: "active", goal_id: goal.id, issue: number, publishes: flag(publishes), base });
  }
  return { request, record };
}
