import { HOST } from "../../../core/actor.ts";
import { clip, clipMiddle, indented, paragraphs, quote } from "../../../core/text.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { goalOfGraph } from "../goals/goals.ts";
import { asNode, graphsOf, isPassedCheck, nodesOf } from "./graphs.ts";

const SHOWN = { tasks: 20, findings: 20, goal: 3000, request: 2000, summary: 1000, output: 1000 };

/** What went wrong on the way, and what reviewers and the operator said. A step that simply passed teaches nothing. */
const isInstructive = ({ kind, text, output }: Pick<Row<"evidence">, "kind" | "text" | "output">) =>
  kind === "check" ? !isPassedCheck({ kind, text }) : kind !== "operator" || output !== null;

/** The goal, work, failures and findings of the finished graph that a topic is named for, if there is one. */
export async function graphDigest(context: TeamContext, topic: string): Promise<string | undefined> {
  const graph = await graphsOf(context)
    .where("name", "=", topic)
    .where("status", "=", "completed")
    .orderBy("id", "desc")
    .executeTakeFirst();
  if (!graph) return undefined;
  const goal = await goalOfGraph(context, graph);
  const tasks = await nodesOf(context, graph.id)
    .selectAll()
    .where("status", "=", "completed")
    .where("creator", "!=", HOST)
    .orderBy("id")
    .limit(SHOWN.tasks)
    .execute();
  const evidence = await context.tx
    .selectFrom("evidence")
    .innerJoin("tasks", "tasks.id", "evidence.task_id")
    .select(["key", "kind", "text", "output"])
    .where("evidence.graph_id", "=", graph.id)
    .where("kind", "in", ["setup", "check", "conflict", "blocked", "review", "operator"])
    .where("text", "not like", "Passed%")
    .orderBy("evidence.id")
    .limit(SHOWN.findings * 5)
    .execute();
  const findings = evidence.filter(isInstructive).slice(0, SHOWN.findings);
  return paragraphs(
    goal && `Its goal:\n\n${indented(clip(goal.text, SHOWN.goal))}`,
    `What was done:\n${tasks.map(({ key, subject, owner, summary }) => `- ${key}, ${quote(subject)}, by ${owner}: ${quote(clip(summary ?? "", SHOWN.summary))}`).join("\n")}`,
    ...tasks
      .map(asNode)
      .filter(({ revises, merges }) => revises && !merges)
      .map(({ key, description }) => `What ${key} was asked for:\n\n${indented(clip(description, SHOWN.request))}`),
    findings.length > 0 ? "Failures and reviews, in order:" : "Nothing failed, and nobody reviewed it.",
    ...findings.map(({ key, text, output }) =>
      paragraphs(
        `${key}: ${clip(text, SHOWN.summary).replace(/\s+/g, " ")}`,
        output && indented(clipMiddle(output, SHOWN.output)),
      ),
    ),
  );
}
