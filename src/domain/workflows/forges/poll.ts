// One look at a team's forge. Each step reads where things stand, on the forge and in the store, and so is safe to repeat.

import { messageOf, Refusal, StoreFailure } from "../../../core/errors.ts";
import { unpack } from "../../../store/columns.ts";
import { addToInbox, withdrawApproval } from "../../approvals/inbox.ts";
import { ForgeRefusal, RateLimited } from "../../forges/api/client.ts";
import type { Issue } from "../../forges/api/forge.ts";
import { hasLabel } from "../../forges/api/shared-calls.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import { FORGE_SUBJECT, forgeOf, openLink, updateForge } from "../../forges/connection.ts";
import { fetchBase } from "../../forges/goals.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { graphOfJob, jobById, jobsAt, noteProblem, updateJob } from "../../forges/jobs.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { goalById } from "../../tasks/goals/goals.ts";
import type { Graph } from "../../tasks/graphs/graphs.ts";
import { hasWorkToLand } from "../../tasks/graphs/graphs.ts";
import { endJob, stopJob } from "./endings.ts";
import { closeJob, startIfRoom, takeIn } from "./intake.ts";
import { openPullRequest, shareBranch } from "./publishing.ts";
import { followPull } from "./pull-request.ts";
import { relayQuestion } from "./questions.ts";
import { updateStatusComment } from "./status-comment.ts";

/** A laptop is often offline for a moment, which is not worth an item. */
const FAILURES_BEFORE_ITEM = 3;

/** Whether an error is about the whole connection, and not about one job. */
const isOutage = (error: unknown) =>
  !(error instanceof Refusal) ||
  error.code === "unavailable" ||
  error instanceof RateLimited ||
  ForgeRefusal.is(error, 401);

/** Why the issue no longer asks for the work, if it does not. */
async function whyWithdrawn(
  { forge, rules }: ForgeLink,
  { issue: number, labelling }: ForgeJob,
  labelled: Map<number, Issue>,
): Promise<string | undefined> {
  if (!number || !labelling || labelled.has(number)) return undefined;
  const issue = await forge.issue(number);
  if (!issue?.isOpen) return "The issue was closed, so the work has stopped.";
  return hasLabel(issue, rules.label) ? undefined : "The label was taken off, so the work has stopped.";
}

async function publish(link: ForgeLink, job: ForgeJob, graph: Graph): Promise<void> {
  const { steps } = link;
  if (graph.landed)
    return steps.change((context) => endJob(context, job, "The team's operator has landed the work by hand."));
  if (!(await hasWorkToLand(steps, graph)))
    return steps.change((context) => endJob(context, job, "The team has finished, and changed no files."));
  if (!job.publishes) return;
  if (!(await link.branchHead(job.base ?? ""))) await fetchBase(link, job.base);
  if (await shareBranch(link, job, graph)) await openPullRequest(link, job, graph);
}

async function followJob(link: ForgeLink, job: ForgeJob, labelled: Map<number, Issue>): Promise<void> {
  const { steps, forge } = link;
  const stop = (note: string) => steps.change((context) => stopJob(context, job, note));
  // A merge closes the issue too, so the pull request is read after it.
  const withdrawal = job.stage === "stopped" ? undefined : await whyWithdrawn(link, job, labelled);
  const graph = await graphOfJob(steps, job);
  if (graph && !job.graph_id) await steps.change((context) => updateJob(context, job, { graph_id: graph.id }));
  // After a crash, there may be a pull request that the store has not heard of.
  if (graph && job.pushed && !job.pull && withdrawal && (await forge.findPull(graph.branch ?? "", job.base ?? "")))
    return openPullRequest(link, job, graph);
  const pull = job.pull ? await forge.pull(unpack(job.pull).number) : undefined;

  if (job.stage !== "stopped" && (pull?.state ?? "open") === "open") {
    const isDropped = !graph && job.goal_id && (await goalById(steps, job.goal_id)).status === "dropped";
    if (withdrawal) return stop(withdrawal);
    if (isDropped || graph?.status === "cancelled") return stop("The team's operator has cancelled the work.");
  }
  if (job.stage === "queued") return startIfRoom(link, job);
  if (graph && pull) await followPull(link, job, graph, pull);
  else if (graph?.status === "completed") await publish(link, job, graph);
  if (job.stage === "active") await relayQuestion(link, job);
}

/** Trouble that is the job's own goes on its record, and in the inbox. */
async function tendJob(link: ForgeLink, job: ForgeJob, labelled: Map<number, Issue>): Promise<void> {
  const { steps } = link;
  let [isSaid, problem]: [boolean, string | null] = [false, null];
  try {
    if (job.stage !== "ending") await followJob(link, job, labelled);
    isSaid = await updateStatusComment(link, job);
  } catch (error) {
    if (isOutage(error)) throw error;
    problem = messageOf(error);
  }
  const latest = await jobById(steps, job.id);
  if (latest.stage === "ending" && (isSaid || problem)) await closeJob(link, latest, labelled.get(job.issue ?? 0));
  const hasChanged = latest.stage !== "ending" && latest.problem !== problem;
  if (!hasChanged && !job.is_requested) return;
  await steps.change(async (context) => {
    if (hasChanged) await noteProblem(context, job, problem);
    if (job.is_requested) await updateJob(context, job, { is_requested: 0 });
  });
}

async function followJobs(steps: StepwiseContext): Promise<void> {
  const link = await openLink(steps);
  const issues = (await link.forge.labelledIssues(link.rules.label)).sort((a, b) => a.number - b.number);
  const labelled = new Map(issues.map((issue) => [issue.number, issue]));
  // The forge has just answered, so one call that fails must not hold up all the other work.
  const failures: Refusal[] = [];
  const putOff = (error: unknown) =>
    error instanceof Refusal && !(error instanceof RateLimited) ? failures.push(error) : Promise.reject(error);
  for (const issue of issues) await takeIn(link, issue).catch(putOff);
  for (const job of await jobsAt(steps, link.site).where("stage", "!=", "ended").orderBy("id").execute())
    await tendJob(link, job, labelled).catch(putOff);
  if (failures[0]) throw failures[0];
}

async function noteOutcome(context: TeamContext, error: Refusal | undefined): Promise<void> {
  const { tx, team, now } = context;
  const before = await forgeOf(context);
  if (!before) return;
  await tx.updateTable("forges").set({ polled_at: now }).where("team_id", "=", team.id).execute();
  if (error instanceof RateLimited) return updateForge(context, { quiet_until: error.until });
  if (!error) {
    if (before.failures > 0) await updateForge(context, { problem: null, failures: 0 });
    return withdrawApproval(context, FORGE_SUBJECT);
  }
  const failures = Math.max(before.failures + 1, error.code === "unavailable" ? 0 : FAILURES_BEFORE_ITEM);
  await updateForge(context, { problem: error.message, failures });
  if (failures < FAILURES_BEFORE_ITEM || before.failures >= FAILURES_BEFORE_ITEM) return;
  await addToInbox(context, {
    kind: "stalled",
    subject: FORGE_SUBJECT,
    summary: `${error.message} Nothing is lost, and ${team.name} keeps trying.`,
    detail: { about: "forge" },
  });
}

/** `steps.change` must refuse unless this host holds the team's lease on polling. */
export async function pollForge(steps: StepwiseContext): Promise<void> {
  const error = await followJobs(steps).then(
    () => undefined,
    (thrown) => (thrown instanceof Refusal && !(thrown instanceof StoreFailure) ? thrown : Promise.reject(thrown)),
  );
  await steps.change((context) => noteOutcome(context, error));
}
