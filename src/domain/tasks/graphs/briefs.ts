import { clip, clipMiddle, listOf, nameKey, quote } from "../../../core/text.ts";
import { contractById, documentOf } from "../../contracts/contracts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Verification } from "../commands/team-commands.ts";
import { framedIssue, goalOfGraph } from "../goals/goals.ts";
import { checkFor } from "../task-view.ts";
import { blockersOf, dependentsOf } from "../tasks.ts";
import type { Attempt } from "./attempts.ts";
import type { Finding, Node } from "./graphs.ts";
import { asNode, graphNamed } from "./graphs.ts";

// What a member is told when an attempt comes to it. Other members' words are quoted.

const SHOWN = { prerequisites: 20, summary: 1500, contract: 20_000, diff: 40_000, setup: 4000 };

export const fenced = (text: string) => text.trimEnd().replace(/^/gm, "    ");

const paragraphs = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join("\n\n");

/** The outcomes that later nodes branch on. */
export async function outcomesFor(context: TeamContext, node: Node): Promise<string[]> {
  const later = (await dependentsOf(context, node.id).selectAll("tasks").execute()).map(asNode);
  return [
    ...new Set(later.flatMap(({ when }) => (when && nameKey(when.task) === nameKey(node.key) ? when.outcome : []))),
  ];
}

async function contractIn(
  context: TeamContext,
  { contract_id: id, contract_version: version }: Node,
): Promise<string | undefined> {
  if (!id || !version) return undefined;
  const body = JSON.stringify((await documentOf(context, await contractById(context, id, version))).body);
  return `Build to contract ${id} version ${version}${body.length > SHOWN.contract ? ". Read it with team_contracts." : `:\n\n${fenced(body)}`}`;
}

/** The Coordinator's description of a task can lose what the operator meant, so their own words go with it. */
async function goalIn(context: TeamContext, node: Node): Promise<string | undefined> {
  const goal = await goalOfGraph(context, await graphNamed(context, node.graph_id));
  if (goal?.issue) return `It serves this goal: ${framedIssue(goal.issue, goal.text)}`;
  return goal && `It serves this goal, in the operator's own words:\n\n${fenced(goal.text)}`;
}

export async function workBrief(context: TeamContext, node: Node): Promise<string> {
  const before = await blockersOf(context, node.id)
    .select(["key", "status", "summary"])
    .limit(SHOWN.prerequisites)
    .execute();
  const outcomes = await outcomesFor(context, node);
  const check = checkFor(context, node);
  return paragraphs(
    `Task ${node.id} is yours: ${node.subject}`,
    node.description,
    await goalIn(context, node),
    await contractIn(context, node),
    before.length > 0 &&
      `Before it:\n${before.map(({ key, status, summary }) => `- ${key}: ${summary ? quote(clip(summary, SHOWN.summary)) : status}`).join("\n")}`,
    node.mutates ? "Edit the files only. The host commits and merges them." : "This task changes no files.",
    check && `It must pass:\n\n${fenced(check)}`,
    `When it is done, call task_submit${outcomes.length > 0 ? `, with the outcome that fits: ${outcomes.map(quote).join(" or ")}` : ""}. If you cannot go on, call task_blocked.`,
  );
}

export const reviewBrief = async (context: TeamContext, node: Node, { member, summary }: Attempt, diff: string) =>
  paragraphs(
    `Review ${member}'s work on task ${node.id}: ${node.subject}`,
    node.description,
    await goalIn(context, node),
    await contractIn(context, node),
    `${member} reports: ${quote(clip(summary ?? "", SHOWN.summary))}`,
    node.checked_by
      ? `It has passed its check, so you need not run that again:\n\n${fenced(node.checked_by)}`
      : "No check has been run on it.",
    diff && fenced(clipMiddle(diff, SHOWN.diff)),
    'Change nothing. Call task_submit with the outcome "approve", or with "reject" and a summary of what must change.',
  );

export const setbackBrief = ({ id }: Node, { text, output }: Finding) =>
  paragraphs(`Task ${id} is back with you. ${text}`, output && fenced(output), "Mend it, then call task_submit again.");

/** What a member is told once the graph's branch, at `tip`, has been merged into its worktree and setup has run again. */
export const caughtUp = (conflicts: string[], tip: string, setup: Verification | undefined) =>
  `\n\n${paragraphs(
    "The graph's branch has been merged into your worktree.",
    conflicts.length > 0 &&
      `Resolve the conflicts in ${clip(listOf(conflicts), 4000)}, keeping what both sides meant. A file with no conflict markers holds one side only, and must be changed too. The graph's side is: git show ${tip.slice(0, 10)}:PATH`,
    setup?.failure && `${setup.failure}\n\n${fenced(clipMiddle(setup.output, SHOWN.setup))}`,
  )}`;

export const CARRY_ON =
  "Your work was cut off. Your folder is as you left it, but a step that was under way may or may not have taken effect, so look before you repeat one.";

export const startedAfresh = ({ worktree }: Attempt) =>
  `The operator had this task started afresh. ${worktree ? "You have a new folder, which holds none of the earlier attempt's changes." : "Do not rely on anything that the earlier attempt did."}`;

/** What a member is told when the host could not finish a node's merge by itself. */
export const mergedIn = (conflicts: string[], commit: string, setup: Verification) =>
  `\n\n${paragraphs(
    conflicts.length > 0 &&
      `The merge has conflicts in ${clip(listOf(conflicts), 4000)}. Resolve them, keeping what both sides meant. A file with no conflict markers holds one side only, and must be changed too. The other side is: git show ${commit.slice(0, 10)}:PATH`,
    setup.failure && `${setup.failure}\n\n${fenced(clipMiddle(setup.output, SHOWN.setup))}`,
  )}`;
