// How a forge's job stops, goes on again, and ends.

import { unpack } from "../../../store/columns.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import type { Pull } from "../../forges/api/forge.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import {
  allowMoreRounds,
  dropRound,
  graphOfJob,
  jobById,
  problemSubject,
  roundsSubject,
  updateJob,
} from "../../forges/jobs.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { notify } from "../../messaging/message-log.ts";
import { settleGoal } from "../../tasks/goals/goals.ts";
import { draftSubject } from "../../tasks/graphs/drafts.ts";
import type { Graph } from "../../tasks/graphs/graphs.ts";
import { graphNamed, updateGraph } from "../../tasks/graphs/graphs.ts";
import { reviewSubject } from "../../tasks/graphs/ready-queues.ts";
import { cancelGraph } from "../graphs/interventions.ts";

const isUnderway = ({ status }: Graph) => status !== "completed" && status !== "cancelled";

async function withdrawItems(context: TeamContext, job: ForgeJob, graph: Graph | undefined): Promise<void> {
  const subjects = [
    problemSubject(job),
    roundsSubject(job),
    ...(graph ? [pullSubject(graph), reviewSubject(graph), draftSubject(graph)] : []),
  ];
  for (const subject of subjects) await withdrawApproval(context, subject);
}

export const pullSubject = ({ id }: Pick<Graph, "id">) => `pull:${id}`;

/** Leaves the graph as it is. */
export async function endJob(context: TeamContext, job: ForgeJob, note: string | null): Promise<void> {
  const graph = await graphOfJob(context, job);
  for (const subject of [problemSubject(job), roundsSubject(job), ...(graph ? [pullSubject(graph)] : [])])
    await withdrawApproval(context, subject);
  await updateJob(context, job, { stage: "ending", note, problem: null, graph_id: graph?.id });
}

/** Cancels the goal or its graph, whose branch stays. A pull request that is open is left open, and still watched. */
export async function stopJob(context: TeamContext, { id }: ForgeJob, note: string): Promise<void> {
  const job = await jobById(context, id);
  const graph = await graphOfJob(context, job);
  if (!graph && job.goal_id) await settleGoal(context, job.goal_id, "dropped");
  if (graph && !graph.landed && graph.status !== "cancelled") {
    await cancelGraph(context, graph);
    await notify(context, { topic: graph.name, text: `The graph ${graph.name} is cancelled. ${note}` });
  }
  await withdrawItems(context, job, graph);
  await dropRound(context, job);
  const stage = job.pull && unpack(job.pull).state === "open" ? "stopped" : "ending";
  await updateJob(context, job, { stage, note, problem: null, graph_id: graph?.id });
}

/** Its pull request is open, and its issue has been labelled again or the pull request reopened. */
export async function resumeJob(context: TeamContext, job: ForgeJob, labelling = job.labelling): Promise<void> {
  await updateJob(context, job, { stage: "active", labelling });
  await allowMoreRounds(context, job);
  await updateGraph(context, job.graph_id ?? "", { status: "completed" });
}

/** A merged pull request lands its graph, and whatever members were still doing for it is dropped. */
export async function landJob(
  context: TeamContext,
  job: ForgeJob,
  { number, head, base, mergeCommit }: Pull,
): Promise<void> {
  const graph = await graphNamed(context, job.graph_id ?? "");
  if (isUnderway(graph)) await cancelGraph(context, graph);
  await withdrawItems(context, job, graph);
  await endJob(context, job, null);
  if (graph.landed) return;
  const landing = {
    landed: mergeCommit ?? head,
    landed_branch: base,
    landed_head: job.pushed,
    completed_at: context.now,
  };
  await updateGraph(context, graph.id, { status: "completed", ...landing });
  await notify(context, {
    topic: graph.name,
    text: `Pull request #${number} was merged, so ${graph.name} has landed.`,
  });
}
