// The operator's comments on a finished graph become tasks, for the members who wrote what they are about.

import { Refusal } from "../../../core/errors.ts";
import { groupBy } from "../../../core/lists.ts";
import { clip, indented, nameKey, quote } from "../../../core/text.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { checkRevision } from "../../kernel/revision.ts";
import { resetBreaker } from "../../messaging/breaker.ts";
import { notify } from "../../messaging/message-log.ts";
import { goalOfGraph } from "../goals/goals.ts";
import { addNodes } from "../graphs/drafts.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import type { Graph } from "../graphs/graphs.ts";
import { asNode, checkStatus, graphNamed, nodesOf, updateGraph } from "../graphs/graphs.ts";
import { makeGraph } from "../graphs/new-graph.ts";
import type { PlannedNode } from "../graphs/plan.ts";
import { forgeJobOf } from "../graphs/pull-request-view.ts";
import { enqueue, reviewSubject } from "../graphs/ready-queues.ts";
import type { LineComment } from "./comment-authors.ts";
import { authorsIn, sameHands, traceComment } from "./comment-authors.ts";
import type { Span } from "./graph-changes.ts";
import { noteLook, spanOf } from "./graph-changes.ts";

export interface ChangeRequest {
  comment?: string | undefined;
  comments?: LineComment[];
  /** The commit that the comments were made on. */
  head?: string | undefined;
  /** Says who asks, if that is not the operator. Such comments cannot be corrected, so none is refused. */
  preamble?: string;
}

/** One task for each member whose lines have comments. The first of them also takes the comment on the whole. */
async function tasksFor(
  steps: StepwiseContext,
  graph: Graph,
  span: Span,
  { comment, comments = [], preamble }: ChangeRequest,
): Promise<PlannedNode[]> {
  const authors = await authorsIn(steps, graph);
  const [latest] = authors;
  if (!latest)
    throw new Refusal(
      "conflict",
      `${graph.name} changed no files, so there is nothing to change. Give a new goal instead.`,
    );
  const traced = [];
  for (const [index, each] of comments.entries()) {
    const { author = latest, words, isFound } = await traceComment(span, graph.prefix, authors, each);
    if (!isFound && !preamble)
      throw new Refusal(
        "invalid",
        `comments.${index}: the graph's branch has no line ${each.line} in ${quote(each.path)}.`,
      );
    traced.push({ author, words });
  }
  const groups =
    traced.length > 0 ? [...groupBy(traced, ({ author }) => author.owner).values()] : [[{ author: latest, words: "" }]];
  const hands = await Promise.all(groups.map(([first]) => sameHands(steps, first?.author)));
  const taken = new Set((await nodesOf(steps, graph.id).select("key").execute()).map(({ key }) => nameKey(key ?? "")));
  let number = 1;
  return groups.map((group, index) => {
    const { id, subject, description, check, maxAttempts } = group[0]?.author ?? latest;
    while (taken.has(`changes-${number}`)) number++;
    const onWhole = index === 0 ? "On the whole" : "On the whole, which a teammate is seeing to beyond your own lines";
    const parts = [
      preamble ?? "The operator has reviewed the graph's work, and asks for these changes.",
      ...group.map(({ words }) => words),
      comment && `${onWhole}:\n${indented(comment)}`,
      `The work came from task ${id}, ${quote(subject)}.${description ? ` That said:\n${indented(clip(description, 4000))}` : ""}`,
    ];
    return {
      key: `changes-${number++}`,
      subject: clip(`Make the requested changes to: ${subject.replace(/^Make the requested changes to: /, "")}`, 200),
      description: parts.filter(Boolean).join("\n\n"),
      ...hands[index],
      check: check ?? undefined,
      max_attempts: maxAttempts,
      mutates: true,
      revises: id,
    };
  });
}

export async function planChanges(steps: StepwiseContext, graph: Graph, request: ChangeRequest) {
  if (!request.comment?.trim() && !request.comments?.length)
    throw new Refusal("invalid", "Give a comment, or comments on lines.");
  checkStatus(graph, "completed");
  const span = await spanOf(steps, graph);
  if (!span)
    throw new Refusal(
      "conflict",
      `${graph.name} has no branch, so there is nothing to change. Give a new goal instead.`,
    );
  if (request.head && request.head !== span.head)
    throw new Refusal(
      "conflict",
      `${graph.name} has changed since you read it, so the lines may have moved. Look at it again.`,
    );
  return { head: span.head, tasks: await tasksFor(steps, graph, span, request) };
}

/** Finds who wrote what, which is slow. Returns the change that sets a graph that has not landed running again. */
export async function prepareChanges(steps: StepwiseContext, graph: Graph, request: ChangeRequest) {
  const { head, tasks } = await planChanges(steps, graph, request);
  return async (context: TeamContext): Promise<Graph> => {
    await noteLook(context, graph, head);
    await reopenGraph(context, graph, tasks, `The operator has asked for changes to ${graph.name}.`);
    return graphNamed(context, graph.id);
  };
}

/** Sets a completed graph running again, with more tasks. Returns their ids. */
export async function reopenGraph(
  context: TeamContext,
  graph: Graph,
  tasks: PlannedNode[],
  why: string,
): Promise<string[]> {
  checkRevision(await graphNamed(context, graph.id), graph.revision);
  const added = await addNodes({ ...context, actor: { role: "owner" } }, graph, tasks);
  for (const task of added) await enqueue(context, asNode(task));
  await withdrawApproval(context, reviewSubject(graph));
  await resetBreaker(context);
  await notify(context, { topic: graph.name, text: why });
  await updateGraph(context, graph.id, { status: "running" });
  return added.map(({ id }) => id);
}

/** Once a graph has landed, changes are made in a new one, which starts from the branch that it landed on. */
export async function startFollowUp(steps: StepwiseContext, graph: Graph, request: ChangeRequest): Promise<Graph> {
  if (graph.reverted)
    throw new Refusal(
      "conflict",
      `${graph.name} was reverted, so its work is not there to change. Give a new goal instead.`,
    );
  const repository = repositoryOf(machineOf(steps), graph);
  const tip = graph.landed_branch && (await repository.findBranch(graph.landed_branch));
  if (tip && (await forgeJobOf(steps, graph))?.pull && !(await repository.isAncestor(graph.landed ?? "", tip)))
    throw new Refusal("conflict", `${graph.name} was merged on the forge. Pull ${graph.landed_branch} first.`);
  const { tasks } = await planChanges(steps, graph, request);
  const name = `${clip(graph.name.replace(/, follow-up$/, ""), 180)}, follow-up`;
  return makeGraph(
    steps,
    { name, tasks, starts: true, base: graph.landed_branch },
    async (context, make) => (await make(await goalOfGraph(context, graph))).graph,
  );
}
