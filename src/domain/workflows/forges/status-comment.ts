import type { GraphStatus } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import type { Comment } from "../../forges/api/forge.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { graphOfJob, jobById, updateJob } from "../../forges/jobs.ts";
import { findMarked, markOf, postOnce } from "../../forges/marked-comments.ts";
import { inertLine } from "../../forges/pull-description.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { nodesOf } from "../../tasks/graphs/graphs.ts";

const STATUS = "<!-- troupe status ";

/** An issue belongs to the team that commented on it first, so that two hosts with the same team file do not both take it. */
export async function isAnotherTeams(link: ForgeLink, comments: Comment[]): Promise<boolean> {
  for (const { body, author } of comments) {
    if (body.startsWith(STATUS) && (await link.isWriter(author)))
      return !body.startsWith(markOf("status", link.steps.team.id));
  }
  return false;
}

const HEADLINES: Record<GraphStatus, string> = {
  draft: "The team has a plan.",
  running: "The team is working on this.",
  paused: "The work is paused.",
  failed: "A task has failed, and waits for the team's operator.",
  completed: "The work is done.",
  cancelled: "The work was cancelled.",
};

async function statusInWords(context: TeamContext, job: ForgeJob): Promise<string> {
  const graph = await graphOfJob(context, job);
  const pull = job.pull ? unpack(job.pull) : undefined;
  const headline = graph
    ? HEADLINES[graph.status]
    : job.stage === "queued"
      ? "This is in the team's queue."
      : "The team is planning this.";
  const tasks = graph
    ? await nodesOf(context, graph.id)
        .select(["subject", "status"])
        .where("status", "not in", ["deleted", "skipped"])
        .orderBy("id")
        .limit(50)
        .execute()
    : [];
  return [
    // A problem can name the host's folders, so it is told only to the operator.
    `**Troupe:** ${job.note ?? headline}${job.problem ? " It is held up, and the team's operator has been told." : ""}`,
    pull && `Pull request #${pull.number} is ${pull.state}.`,
    tasks
      .map(({ subject, status }) => `- [${status === "completed" ? "x" : " "}] ${inertLine(subject, 200)}`)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Makes the issue's one status comment say how things stand. False if it is not there yet. */
export async function updateStatusComment(link: ForgeLink, { id }: ForgeJob): Promise<boolean> {
  const { steps, forge } = link;
  const job = await jobById(steps, id);
  const { issue } = job;
  if (!issue || !job.labelling) return true;
  const [mark, text] = [markOf("status", steps.team.id), await statusInWords(steps, job)];
  if (job.comment_text === text) return true;
  const record = (comment_id: number) =>
    steps.change((context) => updateJob(context, job, { comment_id, comment_text: text }));

  const edit = async (commentId: number | null | undefined) =>
    commentId && (await forge.editComment(commentId, `${mark}\n${text}`)) && record(commentId);
  if (await edit(job.comment_id)) return true;
  const present = await forge.comments(issue);
  if (await edit(findMarked(link, present, mark)?.id)) return true;
  return postOnce(link, job, {
    key: "status",
    mark,
    text,
    present,
    send: async (body) => record(await forge.addComment(issue, body)),
  });
}
