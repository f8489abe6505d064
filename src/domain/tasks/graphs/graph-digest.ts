import { HOST, SCRIBE } from "../../../core/actor.ts";
import { clip, clipMiddle, indented, paragraphs, quote } from "../../../core/text.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { goalOfGraph } from "../goals/goals.ts";
import type { Graph, Node } from "./graphs.ts";
import { asNode, graphsOf, isPassedCheck, nodesOf } from "./graphs.ts";

const SHOWN = { tasks: 20, findings: 20, goal: 3000, request: 2000, summary: 1500, finding: 500, output: 1000 };

/** What went wrong on the way, and what reviewers and the operator said. A step that simply passed teaches nothing. */
const isInstructive = ({ kind, text, output }: Pick<Row<"evidence">, "kind" | "text" | "output">) =>
  kind === "check" ? !isPassedCheck({ kind, text }) : kind !== "operator" || output !== null;

/** A graph finishes again after each request for changes. This is when the Scribe was last given it, if it has been. */
async function lastDigestedAt({ tx, team }: TeamContext, graph: Graph): Promise<number | undefined> {
  const brief = await tx
    .selectFrom("deliveries as d")
    .innerJoin("messages as m", (join) => join.onRef("m.team_id", "=", "d.team_id").onRef("m.seq", "=", "d.seq"))
    .select("m.created_at")
    .where("d.team_id", "=", team.id)
    .where("d.member", "=", SCRIBE)
    .where("d.mode", "=", "wake")
    .where("m.sender", "=", HOST)
    .where("m.topic", "=", graph.name)
    // The brief for a finished topic, which holds no digest, begins otherwise.
    .where("m.text", "like", "The graph %")
    .where("m.created_at", ">=", graph.created_at)
    .orderBy("d.seq", "desc")
    .executeTakeFirst();
  return brief?.created_at;
}

const taskInWords = ({ key, subject, description, owner, summary, revises, merges }: Node) =>
  paragraphs(
    `Task ${key}, ${quote(subject)}, was done by ${owner}.`,
    revises && !merges && `What was asked for:\n\n${indented(clip(description, SHOWN.request))}`,
    summary && `${owner} reported:\n\n${indented(clip(summary, SHOWN.summary))}`,
  );

/** The goal, work, failures and findings of the finished graph that a topic is named for, if there is one. */
export async function graphDigest(context: TeamContext, topic: string): Promise<string | undefined> {
  const graph = await graphsOf(context)
    .where("name", "=", topic)
    .where("status", "=", "completed")
    .orderBy("id", "desc")
    .executeTakeFirst();
  if (!graph) return undefined;
  const since = await lastDigestedAt(context, graph);
  const goal = await goalOfGraph(context, graph);
  const tasks = await nodesOf(context, graph.id)
    .selectAll()
    .where("status", "=", "completed")
    .where("creator", "!=", HOST)
    .where("created_at", ">=", since ?? 0)
    .orderBy("id")
    .limit(SHOWN.tasks)
    .execute();
  const evidence = await context.tx
    .selectFrom("evidence")
    .innerJoin("tasks", "tasks.id", "evidence.task_id")
    .select(["key", "kind", "text", "output"])
    .where("evidence.graph_id", "=", graph.id)
    .where("tasks.created_at", ">=", since ?? 0)
    .where("kind", "in", ["setup", "check", "conflict", "blocked", "review", "operator"])
    .where("text", "not like", "Passed%")
    .orderBy("evidence.id")
    .limit(SHOWN.findings * 5)
    .execute();
  const findings = evidence.filter(isInstructive).slice(0, SHOWN.findings);
  return paragraphs(
    since === undefined
      ? goal && `Its goal:\n\n${indented(clip(goal.text, SHOWN.goal))}`
      : "You have had it before. This is what has been done since.",
    ...tasks.map(asNode).map(taskInWords),
    findings.length > 0 ? "Failures and reviews, in order:" : "Nothing failed, and nobody reviewed it.",
    ...findings.map(({ key, text, output }) =>
      paragraphs(
        `${key}: ${clip(text, SHOWN.finding).replace(/\s+/g, " ")}`,
        output && indented(clipMiddle(output, SHOWN.output)),
      ),
    ),
  );
}
