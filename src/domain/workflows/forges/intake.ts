// Labelled issues become goals.

import { unpack } from "../../../store/columns.ts";
import type { Issue, Labelling } from "../../forges/api/forge.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import { fetchBase, textOfIssue } from "../../forges/goals.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { addJob, graphOfJob, jobById, jobsAt, lastJobFor, updateJob } from "../../forges/jobs.ts";
import { askForPlan } from "../../tasks/goals/planning.ts";
import { endJob, resumeJob } from "./endings.ts";
import { isAnotherTeams, updateStatusComment } from "./status-comment.ts";

const EDITED =
  "This issue may have been edited after it was labelled, so the team has not read it. Read it, then take the label off and put it on again.";
const TAKEN =
  "Another team has taken this issue. To give it to this one, delete that team's comment and label it again.";

async function outcomeOf(link: ForgeLink, issue: Issue, labelling: Labelling) {
  if (await isAnotherTeams(link, await link.forge.comments(issue.number)))
    return { stage: "ended", note: TAKEN } as const;
  if (await labelling.wasEditedSince()) return { stage: "ending", note: EDITED } as const;
  return { stage: "queued", issue_text: textOfIssue(issue) } as const;
}

/** Records what a labelling means, once: work for the team, or a reason why there is none. */
export async function takeIn(link: ForgeLink, issue: Issue): Promise<void> {
  const { steps, site, forge, rules } = link;
  const earlier = await lastJobFor(steps, site, issue.number);
  if (earlier && earlier.stage !== "ended" && earlier.stage !== "stopped") return;
  const labelling = await forge.labelling(issue, rules.label);
  if (!labelling || !(await link.isWriter(labelling.actor))) return;
  const isNew = labelling.id !== earlier?.labelling;
  const pull = earlier?.pull ? unpack(earlier.pull) : undefined;
  const isReopened = pull?.state === "closed" && (await forge.pull(pull.number)).state === "open";
  if (earlier && (isReopened || (isNew && earlier.stage === "stopped")))
    return steps.change((context) => resumeJob(context, earlier, labelling.id));
  if (!isNew) return;
  const outcome = await outcomeOf(link, issue, labelling);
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

/** A label that was put on while a job was under way is spent with it. Only a later one starts the issue again. */
export async function closeJob(
  { steps, forge, rules }: ForgeLink,
  job: ForgeJob,
  issue: Issue | undefined,
): Promise<void> {
  const labelling = issue && job.goal_id ? (await forge.labelling(issue, rules.label))?.id : undefined;
  await steps.change(async (context) => {
    if ((await jobById(context, job.id)).stage === "ending")
      await updateJob(context, job, { stage: "ended", labelling });
  });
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
    return steps.change((context) => endJob(context, job, TAKEN));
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
