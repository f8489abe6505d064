// Whatever is stopped has an item in the inbox, or says how to start it again. An item can be dismissed, so this list is
// made from the state itself.

import { z } from "zod";
import { typed } from "../../core/text.ts";
import { blockInWords, blockSubject, blocksOf } from "../approvals/blocks.ts";
import { pendingApprovals, stalledSubjects } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { openAsks } from "../messaging/asks.ts";
import { topicSubject } from "../messaging/exchange-limits.ts";
import { escalatedTopics, type Topic } from "../messaging/topics.ts";
import { ableMembers } from "../tasks/graphs/assignees.ts";
import { liveAttempts } from "../tasks/graphs/attempts.ts";
import { draftSubject } from "../tasks/graphs/drafts.ts";
import { worksElsewhere } from "../tasks/graphs/graph-repository.ts";
import { graphCommand, whyNotRunning } from "../tasks/graphs/graph-view.ts";
import type { Graph, Node } from "../tasks/graphs/graphs.ts";
import { asNode, graphNamed, graphsOf, hasWorkToLand } from "../tasks/graphs/graphs.ts";
import { queueHeads, taskSubject, tasksOf } from "../tasks/tasks.ts";
import { activeMembers } from "../teams/members.ts";
import { noModelNotice, openItems } from "./reminders.ts";

export const stoppageView = z.object({
  kind: z.enum(["team", "member", "topic", "graph", "task", "reminder"]),
  name: z
    .string()
    .describe("Of the team, member or topic, or the id of the graph or task. For a reminder, its member."),
  text: z.string().describe("Why it is stopped, and how to start it again."),
  approvalId: z.string().nullable().describe("Its item in the inbox, if it has one."),
});

type Stoppage = Omit<z.output<typeof stoppageView>, "approvalId"> & { subject: string };

const MOST_OF_A_KIND = 50;

const blocked = async (context: TeamContext): Promise<Stoppage[]> =>
  (await blocksOf(context))
    .filter(({ cause }) => cause !== "retry")
    .map((block) => ({
      kind: block.member ? "member" : "team",
      name: block.member ?? context.team.name,
      text: blockInWords(context, block),
      subject: blockSubject(block),
    }));

export const whyTopicIsShut = ({ status }: Topic) =>
  status === "escalated" ? "It is escalated, so members cannot post to it. A post from the operator reopens it." : null;

async function stoppedTopics(context: TeamContext): Promise<Stoppage[]> {
  const latest = escalatedTopics(context).orderBy("last_seq", "desc").limit(MOST_OF_A_KIND);
  return (await latest.execute()).map((topic) => ({
    kind: "topic",
    name: topic.name,
    text: whyTopicIsShut(topic) ?? "",
    subject: topicSubject(topic),
  }));
}

/** Those that completed before there were items for this are found too. */
export async function graphsToReview(context: TeamContext): Promise<Graph[]> {
  const unlanded = graphsOf(context)
    .where("status", "=", "completed")
    .where("landed", "is", null)
    .where("branch", "is not", null);
  const ready = [];
  for (const graph of await unlanded.orderBy("id", "desc").limit(MOST_OF_A_KIND).execute())
    if (await hasWorkToLand(context, graph)) ready.push(graph);
  return ready;
}

async function stoppedGraphs(context: TeamContext): Promise<Stoppage[]> {
  const graphs = graphsOf(context).where("status", "in", ["draft", "paused"]).orderBy("id", "desc");
  return (await graphs.limit(MOST_OF_A_KIND).execute()).map((graph) => ({
    kind: "graph",
    name: graph.id,
    text: `${graph.name}: ${whyNotRunning(context, graph)}`,
    subject: draftSubject(graph),
  }));
}

/** Nodes that have failed, that a crash left uncertain, or that no member can take. */
async function stoppedNodes(context: TeamContext): Promise<Stoppage[]> {
  const uncertain = liveAttempts(context)
    .clearSelect()
    .clearOrderBy()
    .select("task_id")
    .where("stage", "=", "uncertain");
  const stuck = [];
  for (const tasks of [tasksOf(context).where("status", "=", "failed"), tasksOf(context).where("id", "in", uncertain)])
    stuck.push(...(await tasks.selectAll().orderBy("id", "desc").limit(MOST_OF_A_KIND).execute()));
  const stoppage = ({ id, key, topic, reason }: Node, advice: string): Stoppage => ({
    kind: "task",
    name: id,
    text: `Task ${key} of ${topic}: ${reason} ${advice}`,
    subject: taskSubject(id),
  });
  const stoppages = stuck
    .map(asNode)
    .map((node) =>
      stoppage(node, `Retry or skip it: ${graphCommand(context, "retry", { id: node.graph_id })} ${typed(node.key)}`),
    );

  const roster = await activeMembers(context);
  for (const head of (await queueHeads(context)).filter((task) => task.graph_id).map(asNode)) {
    const graph = await graphNamed(context, head.graph_id);
    if (ableMembers(roster, head).every((member) => worksElsewhere(context, member, graph)))
      stoppages.push(stoppage(head, "Add such a member, or assign or skip the task."));
  }
  return stoppages;
}

/** Business that a member left open after a reminder. */
async function ignoredReminders(context: TeamContext): Promise<Stoppage[]> {
  const stalled = await stalledSubjects(context);
  if (stalled.size === 0) return [];
  const roster = await activeMembers(context);
  const open = await openItems(context, await openAsks(context));
  return open
    .filter(({ subject }) => stalled.has(subject))
    .map((item) => {
      const { subject, member, undone } = item;
      const ignored = `${member} has not ${undone}, even after a reminder. Post to ${member} to wake it again.`;
      return { kind: "reminder", name: member, text: noModelNotice(context, roster, item) ?? ignored, subject };
    });
}

export async function stoppagesOf(context: TeamContext): Promise<z.output<typeof stoppageView>[]> {
  const stoppages: Stoppage[] = [];
  for (const find of [blocked, stoppedTopics, stoppedGraphs, stoppedNodes, ignoredReminders])
    stoppages.push(...(await find(context)));
  if (stoppages.length === 0) return [];
  const subjects = stoppages.map(({ subject }) => subject);
  const items = await pendingApprovals(context).select(["id", "subject"]).where("subject", "in", subjects).execute();
  const ids = new Map(items.map(({ subject, id }) => [subject, id]));
  return stoppages.map(({ subject, ...stoppage }) => ({ ...stoppage, approvalId: ids.get(subject) ?? null }));
}
