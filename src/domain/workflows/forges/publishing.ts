// Keeps the graph's branch and the forge's the same, and opens the pull request.

import { Refusal } from "../../../core/errors.ts";
import { inertPlainText } from "../../../core/forge-text.ts";
import { pack } from "../../../store/columns.ts";
import { addToInbox, withdrawApproval } from "../../approvals/inbox.ts";
import { ForgeRefusal } from "../../forges/api/client.ts";
import type { Pull } from "../../forges/api/forge.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { dropRound, jobById, jobInWords, updateJob } from "../../forges/jobs.ts";
import { describePull, templateAt } from "../../forges/pull-description.ts";
import type { Graph } from "../../tasks/graphs/graphs.ts";
import { graphNamed, updateGraph } from "../../tasks/graphs/graphs.ts";
import { reviewSubject } from "../../tasks/graphs/ready-queues.ts";
import { resultOf } from "../../tasks/review/graph-result.ts";
import { pullSubject } from "./endings.ts";
import { startMerge } from "./rounds.ts";

/** Once the base has been merged in, the graph's diff starts from there. */
async function noteShared(link: ForgeLink, job: ForgeJob, graph: Graph, head: string): Promise<void> {
  const { steps, repository } = link;
  const baseTip = await link.remote.fetch(job.base ?? "");
  const base = baseTip && (await repository.git.ask(["merge-base", baseTip, head]));
  await steps.change(async (context) => {
    const isAsItWas = (await graphNamed(context, graph.id)).revision === graph.revision;
    const hasMoved = isAsItWas && job.pull && base && base !== graph.base;
    const { revision } = hasMoved ? await updateGraph(context, graph.id, { base }) : graph;
    await updateJob(context, job, { pushed: head, pushed_revision: revision, base_head: base ?? null });
  });
}

/** A person has rewritten the branch, so a merge would bring back what they removed. The round is done again on their version. */
async function setAside({ steps, repository }: ForgeLink, job: ForgeJob, graph: Graph, tip: string): Promise<void> {
  const kept = `${graph.branch}--before-${tip.slice(0, 7)}`;
  await repository.setBranch(kept, tip);
  await steps.change(async (context) => {
    await dropRound(context, job);
    const summary = `${jobInWords(job, graph)}: somebody rewrote its branch while the team worked. The team goes on from their version, and what it had not pushed is on ${kept}.`;
    await addToInbox(context, {
      kind: "stalled",
      subject: kept,
      topic: graph.name,
      summary,
      detail: { about: "warning", graphId: graph.id },
    });
  });
}

/**
 * Pushes the team's commits, or takes a person's. Git is asked, since a forge's API lags behind a push. Returns whether the two
 * branches are now the same: if each has commits of its own, a task merges them first.
 */
export async function shareBranch(link: ForgeLink, job: ForgeJob, graph: Graph): Promise<boolean> {
  const { repository, remote } = link;
  const branch = graph.branch ?? "";
  const tip = await repository.tipOf(branch);
  const theirs = await remote.fetch(branch);
  if (!theirs && job.pushed && !job.is_requested)
    throw new Refusal("conflict", `${branchIsGone(graph)} Try again to push it afresh.`);
  const wasRewritten = theirs && job.pushed && !(await repository.isAncestor(job.pushed, theirs));
  if (!theirs || (!wasRewritten && (await repository.isAncestor(theirs, tip)))) {
    if (theirs !== tip && !(await remote.push(tip, branch, { since: theirs ?? graph.base ?? "" }))) return false;
    await noteShared(link, job, graph, tip);
    return true;
  }
  const hasUnpushedWork = tip !== job.pushed && !(await repository.isAncestor(tip, theirs));
  if (hasUnpushedWork && !wasRewritten) {
    await startMerge(link, job, graph, theirs, "Merge the commits that were pushed to the pull request");
    return false;
  }
  if (hasUnpushedWork) await setAside(link, job, graph, tip);
  if (!(await repository.moveBranch(branch, tip, theirs))) return false;
  await noteShared(link, job, graph, theirs);
  return true;
}

export const branchIsGone = ({ branch }: Graph) =>
  `Its branch was deleted on the forge. The work is still on ${branch} in your repository.`;

/** A forge allows one open pull request for a branch, so looking first is enough to open only one. */
export async function openPullRequest(link: ForgeLink, { id }: ForgeJob, graph: Graph): Promise<void> {
  const { steps, forge, repository } = link;
  const [job, head] = [await jobById(steps, id), graph.branch ?? ""];
  const base = job.base ?? "";
  const find = () => forge.findPull(head, base);
  async function open(): Promise<Pull> {
    const template = job.base_head ? await templateAt(repository, job.base_head) : "";
    const result = await resultOf(steps, graph);
    const title = inertPlainText(result.commitMessage.split("\n")[0] ?? graph.name);
    return forge
      .openPull({ head, base, title, body: describePull(result, job.issue, template) })
      .catch(async (error) => (ForgeRefusal.is(error, 409, 422) && (await find())) || Promise.reject(error));
  }
  const { number, url, state, head: commit } = (await find()) ?? (await open());
  await steps.change(async (context) => {
    await updateJob(context, job, {
      pull: pack({ number, url, state, head: commit, ci: "none", checks: [], reviews: [] }),
    });
    await withdrawApproval(context, reviewSubject(graph));
    await addToInbox(context, {
      kind: "review",
      subject: pullSubject(graph),
      topic: graph.name,
      summary: `${graph.name} is ready for review, as pull request #${number}.`,
      detail: { about: "pull", graphId: graph.id, text: url },
    });
  });
}
