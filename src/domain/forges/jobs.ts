import { newId } from "../../core/id.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { ForgeAddress } from "../../store/tables/forges.ts";
import type { Row } from "../../store/tables.ts";
import { addToInbox, withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { goalById } from "../tasks/goals/goals.ts";
import type { Graph } from "../tasks/graphs/graphs.ts";
import { graphNamed } from "../tasks/graphs/graphs.ts";
import { repositoryUrl } from "./address.ts";

export type ForgeJob = Row<"forge_jobs">;
type Entry = Row<"forge_entries">;

export const jobsOf = ({ tx, team }: TeamContext) =>
  tx.selectFrom("forge_jobs").selectAll().where("team_id", "=", team.id);

export const jobsAt = (context: TeamContext, site: ForgeAddress) =>
  jobsOf(context).where("repository", "=", repositoryUrl(site));

export const jobById = (context: TeamContext, id: string) =>
  jobsOf(context).where("id", "=", id).executeTakeFirstOrThrow();

/** An issue that has been worked on more than once has a job for each time. */
export const lastJobFor = (context: TeamContext, site: ForgeAddress, issue: number) =>
  jobsAt(context, site).where("issue", "=", issue).orderBy("id", "desc").limit(1).executeTakeFirst();

export function addJob(
  context: TeamContext,
  site: ForgeAddress,
  job: Pick<ForgeJob, "stage" | "publishes"> & Partial<ForgeJob>,
) {
  const { tx, team, now } = context;
  const fresh = { id: newId("job"), team_id: team.id, repository: repositoryUrl(site), updated_at: now };
  context.emit("forge.updated", {});
  return tx
    .insertInto("forge_jobs")
    .values({ ...fresh, is_requested: 0, rounds: 0, round_tasks: pack([]), ...job })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function updateJob(
  context: TeamContext,
  { id }: Pick<ForgeJob, "id">,
  change: Partial<ForgeJob>,
): Promise<ForgeJob> {
  context.emit("forge.updated", {});
  return context.tx
    .updateTable("forge_jobs")
    .set({ ...change, updated_at: context.now })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function graphOfJob(context: TeamContext, { graph_id, goal_id }: ForgeJob): Promise<Graph | undefined> {
  const id = graph_id ?? (goal_id && (await goalById(context, goal_id)).graph_id);
  return id ? graphNamed(context, id) : undefined;
}

export const entriesOf = ({ tx }: TeamContext, { id }: ForgeJob) =>
  tx.selectFrom("forge_entries").selectAll().where("job_id", "=", id).orderBy("key");

export async function saveEntry(
  { tx }: TeamContext,
  { id: job_id }: ForgeJob,
  entry: Pick<Entry, "key" | "status"> & Partial<Entry>,
): Promise<void> {
  await tx
    .insertInto("forge_entries")
    .values({ ...entry, job_id })
    .onConflict((conflict) => conflict.columns(["job_id", "key"]).doUpdateSet(entry))
    .execute();
}

/** The inbox subjects of a job's trouble, and of its limit on rounds. */
export const problemSubject = ({ id }: Pick<ForgeJob, "id">) => `forge:${id}`;
export const roundsSubject = ({ id }: Pick<ForgeJob, "id">) => `rounds:${id}`;

export function jobInWords({ pull, issue }: ForgeJob, graph: Graph | undefined): string {
  if (pull) return `Pull request #${unpack(pull).number}${graph ? ` (${graph.name})` : ""}`;
  return graph?.name ?? (issue ? `Issue #${issue}` : "A goal");
}

/** One item for as long as the trouble lasts, even if it is dismissed. With no `problem`, the trouble is over. */
export async function noteProblem(context: TeamContext, { id }: ForgeJob, problem: string | null): Promise<void> {
  const job = await jobById(context, id);
  if (job.problem === problem) return;
  await updateJob(context, job, { problem });
  if (!problem) return withdrawApproval(context, problemSubject(job));
  if (job.problem) return;
  const graph = await graphOfJob(context, job);
  await addToInbox(context, {
    kind: "stalled",
    subject: problemSubject(job),
    topic: graph?.name,
    summary: `${jobInWords(job, graph)}: ${problem}`,
    detail:
      job.stage === "ending"
        ? { about: "warning", graphId: graph?.id }
        : { about: "forge", jobId: id, graphId: graph?.id },
  });
}

/** The operator wants a job tried again now. A branch that was deleted is then pushed afresh. */
export async function retryJob(context: TeamContext, job: Pick<ForgeJob, "id">): Promise<void> {
  await withdrawApproval(context, problemSubject(job));
  await updateJob(context, job, { problem: null, is_requested: 1 });
  context.emit("forge.requested", {});
}

export async function allowMoreRounds(context: TeamContext, job: ForgeJob): Promise<void> {
  await withdrawApproval(context, roundsSubject(job));
  await context.tx.deleteFrom("forge_entries").where("job_id", "=", job.id).where("key", "=", "escalated").execute();
  await updateJob(context, job, { rounds: 0, note: null });
  context.emit("forge.requested", {});
}

/** Forgets a round, so that the comments which it had in hand are heard again. */
export async function dropRound(context: TeamContext, job: ForgeJob): Promise<void> {
  await context.tx.deleteFrom("forge_entries").where("job_id", "=", job.id).where("status", "=", "working").execute();
  await updateJob(context, job, { round_tasks: pack([]) });
}
