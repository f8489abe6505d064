import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../../core/errors.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { PullRecord } from "../../../store/tables/forges.ts";
import { ForgeRefusal } from "../../forges/api/client.ts";
import type { Pull } from "../../forges/api/forge.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import { fetchBase } from "../../forges/goals.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { jobById, noteProblem, updateJob } from "../../forges/jobs.ts";
import { ciOf, mayMerge, verdictsOf } from "../../forges/pull-rules.ts";
import type { Graph } from "../../tasks/graphs/graphs.ts";
import { graphNamed } from "../../tasks/graphs/graphs.ts";
import { landJob, stopJob } from "./endings.ts";
import { branchIsGone, shareBranch } from "./publishing.ts";
import { closeRound, newFeedback, sendReplies, startMerge, startRound } from "./rounds.ts";

/** Reads a pull request's checks and reviews, and records them. Only those of its head count. */
async function observe(link: ForgeLink, job: ForgeJob, { number, url, state, head, base }: Pull) {
  const { forge, steps } = link;
  const before = job.pull ? unpack(job.pull) : undefined;
  const isOpen = state === "open";
  const checks = isOpen ? await forge.checks(head) : [];
  const { reviews, lineComments } = isOpen ? await forge.reviews(number) : { reviews: [], lineComments: [] };
  const heard = [];
  for (const review of reviews) if (await link.isHeard(review)) heard.push(review);
  const findings = {
    ci: ciOf(checks),
    checks: checks.slice(0, 50).map(({ name, state }) => ({ name, state })),
    reviews: verdictsOf(heard, head),
  };
  const record: PullRecord = { ...findings, ...(!isOpen && before), number, url, state, head };
  if (!isDeepStrictEqual(record, before) || base !== job.base)
    await steps.change((context) => updateJob(context, job, { pull: pack(record), base }));
  return { record, before, checks, reviews, lineComments };
}

async function noteClosed(link: ForgeLink, job: ForgeJob, graph: Graph): Promise<void> {
  const isGone = !(await link.remote.fetch(graph.branch ?? ""));
  await link.steps.change(async (context) => {
    await stopJob(context, job, "The pull request was closed.");
    if (isGone) await noteProblem(context, job, `It is closed, and the graph is cancelled. ${branchIsGone(graph)}`);
  });
}

/** Returns whether the base had moved, and is now being merged in. */
async function catchUpWithBase(link: ForgeLink, job: ForgeJob, graph: Graph): Promise<boolean> {
  const base = job.base ?? "";
  if ((await link.branchHead(base)) === job.base_head) return false;
  const { baseCommit } = await fetchBase(link, base);
  const isHeld = await link.repository.isAncestor(baseCommit, job.pushed ?? "");
  if (isHeld) await link.steps.change((context) => updateJob(context, job, { base_head: baseCommit }));
  else await startMerge(link, job, graph, baseCommit, `Merge ${base} into the pull request`);
  return !isHeld;
}

/** Takes the one next step for a pull request whose graph is at rest, and whose branch is the same on both sides. */
async function advance(
  link: ForgeLink,
  job: ForgeJob,
  graph: Graph,
  seen: Awaited<ReturnType<typeof observe>>,
): Promise<void> {
  const { record, before } = seen;
  const { number, head } = record;
  const feedback = await newFeedback(link, job, head, seen);
  if (feedback.length > 0) return startRound(link, job, graph, feedback);
  // Merging the base in would make a new head, which nobody has approved. So an approved one gets its chance first.
  const isWanted = link.rules.merge === "approved" && mayMerge(record, record);
  if (isWanted && !mayMerge(record, before)) return;
  const refusal = isWanted
    ? await link.forge
        .merge(number, head)
        .catch((error) => (ForgeRefusal.is(error, 403, 405, 409, 422) ? error : Promise.reject(error)))
    : undefined;
  if (isWanted && !refusal) return link.steps.change(async (context) => context.emit("forge.requested", {}));
  if (await catchUpWithBase(link, job, graph)) return;
  // Gitea says the same of a conflict and of a check that it has not finished, and the base is merged in.
  if (refusal && refusal.status !== 409 && !/try again later/i.test(refusal.message))
    throw new Refusal("conflict", `It is approved and green, but could not be merged. ${refusal.message}`);
  if (record.ci === "failure")
    throw new Refusal(
      "conflict",
      "CI is still red, and the team has found nothing to change. Run it again, or review the pull request.",
    );
}

export async function followPull(link: ForgeLink, given: ForgeJob, graph: Graph, pull: Pull): Promise<void> {
  const { steps } = link;
  const seen = await observe(link, given, pull);
  if (pull.state === "merged") return steps.change((context) => landJob(context, given, pull));
  if (pull.state === "closed") return noteClosed(link, given, graph);
  if (given.stage !== "active" || graph.status !== "completed" || graph.landed) return;

  const current = () => jobById(steps, given.id);
  // While neither side has changed, a poll starts no git.
  const isShared = graph.revision === given.pushed_revision && pull.head === given.pushed && !given.is_requested;
  if (!isShared && !(await shareBranch(link, await current(), graph))) return;
  const job = await current();
  if (unpack(job.round_tasks).length > 0) await steps.change((context) => closeRound(context, job));
  await sendReplies(link, given, pull.number);
  // If the head has just moved, what was read above is about an older one, and the next poll decides.
  if (job.pushed === pull.head) await advance(link, await current(), await graphNamed(steps, graph.id), seen);
}
