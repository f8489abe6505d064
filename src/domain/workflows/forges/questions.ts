// The team's questions about a job are asked where the job came from, one at a time, so that a reply can mean only one of them.

import { inertMarkdown, visibleText } from "../../../core/forge-text.ts";
import { frame } from "../../../core/frame.ts";
import { clip } from "../../../core/text.ts";
import { unpack } from "../../../store/columns.ts";
import type { Approval } from "../../approvals/inbox.ts";
import { pendingApprovals } from "../../approvals/inbox.ts";
import type { ForgeLink } from "../../forges/connection.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import { graphOfJob } from "../../forges/jobs.ts";
import { findMarked, markOf, postOnce } from "../../forges/marked-comments.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { goalById } from "../../tasks/goals/goals.ts";
import { currentAttempts, lastWorkOn } from "../../tasks/graphs/attempts.ts";
import { answerApproval } from "../approvals/responses.ts";

/** The oldest item that is a question about this job's work. */
async function openQuestion(
  context: TeamContext,
  job: ForgeJob,
): Promise<{ item: Approval; text: string } | undefined> {
  const items = await pendingApprovals(context)
    .selectAll()
    .where("kind", "=", "escalation")
    .orderBy("id")
    .limit(100)
    .execute();
  if (items.length === 0) return undefined;
  const graph = await graphOfJob(context, job);
  const topics = [graph?.name, job.goal_id && (await goalById(context, job.goal_id)).topic];
  const attempts = await currentAttempts(context);
  for (const item of items) {
    const detail = unpack(item.detail);
    // Two graphs can have one name, so a member's attempt says more than the topic does.
    const attempt = attempts.find(({ member }) => member === item.member);
    const isOurs = attempt ? attempt.graph_id === graph?.id : topics.includes(item.topic);
    if ((detail.about === "question" || detail.about === "ask") && isOurs)
      return { item, text: `${item.member ?? "The team"} asks:\n\n${detail.text}` };
    const last =
      detail.about === "node" && detail.graphId === graph?.id ? await lastWorkOn(context, detail.taskId) : undefined;
    if (last?.stage === "blocked" && last.summary)
      return { item, text: `${last.member} cannot go on:\n\n${last.summary}` };
  }
  return undefined;
}

export async function relayQuestion(link: ForgeLink, job: ForgeJob): Promise<void> {
  const { steps, forge } = link;
  const place = job.labelling ? job.issue : job.pull && unpack(job.pull).number;
  const question = place ? await openQuestion(steps, job) : undefined;
  if (!place || !question) return;
  const { id } = question.item;
  const [mark, present] = [markOf("question", id), await forge.comments(place)];
  const asked = findMarked(link, present, mark);
  if (!asked) {
    const text = `${inertMarkdown(clip(question.text, 6000))}\n\n---\n\nThe next comment here from somebody with write access answers this.`;
    await postOnce(link, job, {
      key: `question:${id}`,
      mark,
      text,
      present,
      send: (body) => forge.addComment(place, body),
    });
    return;
  }
  for (const comment of present.slice(present.indexOf(asked) + 1)) {
    if (!(await link.isHeard(comment))) continue;
    const reply = { author: comment.author, text: clip(visibleText(comment.body), 6000) };
    return steps.change(async (context) => {
      const item = await pendingApprovals(context).selectAll().where("id", "=", id).executeTakeFirst();
      if (item)
        await answerApproval(context, item, `A maintainer has answered on the forge:\n${frame("reply", reply)}`);
    });
  }
}
