// Labelled issues become goals.

import type { Issue } from "../../forges/api/forge.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import { fetchBase, textOfIssue } from "../../forges/goals.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { addJob, graphOfJob, jobsAt, lastJobFor, updateJob } from "../../forges/jobs.ts";
import { askForPlan } from "../../tasks/goals/planning.ts";
import { endJob, resumeJob } from "./endings.ts";
import { isAnotherTeams, updateStatusComment } from "./status-comment.ts";

/** Records what a labelling means, once: work for the team, or a reason why there is none. */
async function takeIn(link: ForgeLink, issue: Issue, earlier: ForgeJob | undefined): Promise<void> {
  const { steps, site, forge, rules } = link;
  const labelling = await forge.labelling(issue, rules.label);
  if (!labelling || labelling.id === earlier?.labelling || !(await link.isWriter(labelling.actor))) return;
  if (earlier?.stage === "stopped") return steps.change((context) => resumeJob(context, earlier, labelling.id));
  if (await isAnotherTeams(link, await forge.comments(issue.number))) return;
  const outcome = (await labelling.wasEditedSince())
    ? ({
        stage: "ending",
        note: "This issue may have been edited after it was labelled, so the team has not read it. Read it, then take the label off and put it on again.",
      } as const)
    : ({ stage: "queued", issue_text: textOfIssue(issue) } as const);
  await steps.change(async (context) => {
    if ((await lastJobFor(context, site, issue.number))?.id !== earlier?.id) return;
    // The issue keeps its one status comment, which passes to the new job.
    if (earlier) await updateJob(context, earlier, { comment_id: null, labelling: null });
    await addJob(context, site, {
      ...outcome,
      issue: issue.number,
      labelling: labelling.id,
      publishes: 1,
      comment_id: earlier?.comment_id,
    });
  });
}

/** Returns the numbers of the open issues that have the label. */
export async function takeInIssues(link: ForgeLink): Promise<Set<number>> {
  const { steps, site, forge, rules } = link;
  const issues = (await forge.labelledIssues(rules.label)).sort((a, b) => a.number - b.number);
  for (const issue of issues) {
    const earlier = await lastJobFor(steps, site, issue.number);
    // An issue that the operator has given by hand stays theirs to give.
    const isOver = earlier?.labelling && (earlier.stage === "ended" || earlier.stage === "stopped");
    if (!earlier || isOver) await takeIn(link, issue, earlier);
  }
  return new Set(issues.map(({ number }) => number));
}

/** How many issues are being planned or built for the first time. One that waits for a person takes no place. */
async function countAtWork({ steps, site }: ForgeLink): Promise<number> {
  const jobs = jobsAt(steps, site)
    .where("stage", "=", "active")
    .where("labelling", "is not", null)
    .where("pull", "is", null);
  let count = 0;
  for (const job of await jobs.execute())
    if (((await graphOfJob(steps, job))?.status ?? "running") === "running") count++;
  return count;
}

export async function startIfRoom(link: ForgeLink, job: ForgeJob): Promise<void> {
  const { steps, forge, rules } = link;
  if ((await countAtWork(link)) >= rules.maxRunning) return;
  // The status comment is the team's claim on the issue, so it comes first.
  if (!(await updateStatusComment(link, job))) return;
  if (await isAnotherTeams(link, await forge.comments(job.issue ?? 0)))
    return steps.change((context) => endJob(context, job, "Another team has taken this issue."));
  const request = {
    text: job.issue_text ?? "",
    issue: job.issue ?? undefined,
    starts: true,
    ...(await fetchBase(link)),
  };
  await steps.change(async (context) => {
    const { goal } = await askForPlan(context, request);
    await updateJob(context, job, { stage: "active", goal_id: goal.id, base: request.base });
  });
}
