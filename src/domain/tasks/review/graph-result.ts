import { z } from "zod";
import { clip } from "../../../core/text.ts";
import { taskStatuses, verdicts } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import { commitMessage } from "../../../workspace/git/commit-message.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { spendView, turnSums, viewSpend } from "../../spend/turn-sums.ts";
import type { Goal } from "../goals/goals.ts";
import { goalOfGraph } from "../goals/goals.ts";
import type { Graph } from "../graphs/graphs.ts";
import { asNode, graphsOf, isFinalCheck, nodesOf } from "../graphs/graphs.ts";

export const resultView = z.object({
  goal: z.string().nullable().describe("In the operator's own words."),
  tasks: z.array(
    z.object({
      id: z.string(),
      key: z.string(),
      subject: z.string(),
      member: z.string().nullable(),
      status: z.enum(taskStatuses),
      summary: z.string().nullable(),
    }),
  ),
  checks: z
    .array(
      z.object({
        taskId: z.string(),
        key: z.string(),
        command: z.string().nullable(),
        setbacks: z.number().describe("How often a check or its reviewer sent it back."),
      }),
    )
    .describe("What each merged task passed, or null if it had no check."),
  teamCheck: z.string().nullable().describe("The team's check, if it has passed on the graph's branch."),
  findings: z
    .array(
      z.object({
        taskId: z.string(),
        key: z.string(),
        reviewer: z.string(),
        verdict: z.enum(verdicts),
        text: z.string(),
      }),
    )
    .describe("What reviewers said, oldest first."),
  cost: spendView,
  commitMessage: z.string().describe("What a squash would say."),
});

/** The turns of its attempts, the talk on its topic, and the planning of its goal. */
async function costOf(context: TeamContext, graph: Graph, goal: Goal | undefined) {
  const conversations = context.tx.selectFrom("attempts").select("conversation").where("graph_id", "=", graph.id);
  // A follow-up's goal was planned for the graph before it.
  const first =
    goal && (await graphsOf(context).where("goal_id", "=", goal.id).orderBy("id").limit(1).executeTakeFirst());
  const planned = first?.id === graph.id ? goal : undefined;
  const turns = turnSums(context)
    .where("started_at", "<=", (graph.status === "completed" && graph.completed_at) || context.now)
    .where((eb) =>
      eb.or([
        eb("started_at", ">=", graph.created_at).and(
          eb("conversation", "in", conversations).or("topic", "=", graph.name),
        ),
        ...(planned
          ? [eb("topic", "=", planned.topic).and(eb.between("started_at", planned.created_at, graph.created_at))]
          : []),
      ]),
    );
  return viewSpend(await turns.executeTakeFirstOrThrow());
}

/** A summary goes into the user's history, so a long one is cut at the end of a sentence. */
export function gistOf(summary: string): string {
  const line = summary.replace(/\s+/g, " ").trim();
  return /^.{1,600}(?:$|[.!?](?= ))/.exec(line)?.[0] ?? clip(line, 600);
}

/** The goal's title, what was asked for, and what each task did. */
export async function squashMessage(context: TeamContext, graph: Graph): Promise<string> {
  const goal = await goalOfGraph(context, graph);
  const merged = nodesOf(context, graph.id).selectAll().where("merged", "is not", null).orderBy("id").limit(50);
  const nodes = (await merged.execute()).map(asNode).filter((node) => !isFinalCheck(node));
  const [first = "", ...rest] = goal && !nodes.every(({ revises }) => revises) ? goal.text.trim().split("\n") : [];
  // A name that the Coordinator chose is a better title than a goal that had to be cut.
  const title = first && first.length <= 72 ? first.replace(/^#+\s*/, "").replace(/\.$/, "") : graph.name;
  const asked = clip([first.length > 72 ? first : "", ...rest].join("\n").trim(), 2000);
  const done = nodes.map(({ subject, summary }) => `- ${gistOf(summary ?? subject)}`);
  return commitMessage(title, [asked, done.join("\n")].filter(Boolean).join("\n\n"));
}

export async function resultOf(context: TeamContext, graph: Graph): Promise<z.output<typeof resultView>> {
  const goal = await goalOfGraph(context, graph);
  const nodes = (
    await nodesOf(context, graph.id).selectAll().where("status", "!=", "deleted").orderBy("id").execute()
  ).map(asNode);
  const keys = new Map(nodes.map(({ id, key }) => [id, key]));
  const attempts = await context.tx
    .selectFrom("attempts")
    .select(["task_id", "kind", "stage", "member", "outcome", "summary", "setbacks"])
    .where("task_id", "in", nodesOf(context, graph.id).select("id"))
    .where("stage", "=", "completed")
    .orderBy("id")
    .execute();
  const findings = attempts
    .filter(({ kind }) => kind === "review")
    .map(({ task_id: taskId, member: reviewer, outcome, summary }) => ({
      taskId,
      key: keys.get(taskId) ?? "",
      reviewer,
      verdict: outcome === "reject" ? ("reject" as const) : ("approve" as const),
      text: summary ?? "",
    }));
  const setbacks = new Map(
    attempts.filter(({ kind }) => kind === "work").map((it) => [it.task_id, unpack(it.setbacks).failures]),
  );
  return {
    goal: goal?.text ?? null,
    tasks: nodes.map(({ id, key, subject, owner: member, status, summary }) => ({
      id,
      key,
      subject,
      member,
      status,
      summary,
    })),
    checks: nodes
      .filter(({ status, mutates, checked_by }) => status === "completed" && (mutates || checked_by))
      .map(({ id: taskId, key, checked_by: command }) => ({
        taskId,
        key,
        command,
        setbacks: setbacks.get(taskId) ?? 0,
      })),
    teamCheck: graph.checked_by,
    findings,
    cost: await costOf(context, graph, goal),
    commitMessage: await squashMessage(context, graph),
  };
}
