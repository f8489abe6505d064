import { HOST } from "../../../core/actor.ts";
import { frame } from "../../../core/frame.ts";
import { clip, clipMiddle, indented, listOf, nameKey, paragraphs, plural, quote } from "../../../core/text.ts";
import { unpack } from "../../../store/columns.ts";
import { contractById, documentOf } from "../../contracts/contracts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Verification } from "../commands/team-commands.ts";
import { framedIssue, goalOfGraph } from "../goals/goals.ts";
import { checkFor } from "../task-view.ts";
import { blockersOf, dependentsOf } from "../tasks.ts";
import type { Attempt } from "./attempts.ts";
import type { Finding, Node } from "./graphs.ts";
import { asNode, graphNamed, nodesOf } from "./graphs.ts";

// What a member is told when an attempt comes to it. Other members' words are quoted.

const SHOWN = { tasks: 20, rejections: 3, summary: 1500, contract: 20_000, diff: 40_000, setup: 4000, check: 1500 };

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
  const document = (await documentOf(context, await contractById(context, id, version))).body;
  const body = typeof document === "string" ? document : JSON.stringify(document);
  return `Build to contract ${id} version ${version}${body.length > SHOWN.contract ? ". Read it with team_contracts." : `:\n\n${indented(body)}`}`;
}

/** The Coordinator's description of a task can lose what the operator meant, so their own words go with it. */
async function goalIn(context: TeamContext, node: Node): Promise<string | undefined> {
  const goal = await goalOfGraph(context, await graphNamed(context, node.graph_id));
  if (!goal) return undefined;
  const { attachments } = await context.tx
    .selectFrom("messages")
    .select("attachments")
    .where("team_id", "=", goal.team_id)
    .where("seq", "=", goal.seq)
    .executeTakeFirstOrThrow();
  const others = await nodesOf(context, node.graph_id)
    .select("subject")
    .where("id", "!=", node.id)
    .where("id", "not in", blockersOf(context, node.id).clearOrderBy().select("blocker_id"))
    .where("creator", "!=", HOST)
    .$if(node.revises !== undefined, (query) => query.where("status", "!=", "completed"))
    .orderBy("id")
    .limit(SHOWN.tasks)
    .execute();
  return paragraphs(
    goal.issue
      ? `It serves this goal: ${framedIssue(goal.issue, goal.text)}`
      : goal.text.trim() !== node.subject &&
          `It serves this goal, in the operator's own words:\n\n${indented(goal.text)}`,
    others.length > 0 && `Other tasks see to: ${listOf(others.map(({ subject }) => quote(subject)))}.`,
    attachments &&
      `The operator attached these to the goal. Read them with read_attachment.\n${frame("attachments", unpack(attachments))}`,
  );
}

export async function workBrief(context: TeamContext, node: Node): Promise<string> {
  const before = await blockersOf(context, node.id)
    .select(["subject", "status", "summary"])
    .limit(SHOWN.tasks)
    .execute();
  const outcomes = await outcomesFor(context, node);
  const check = checkFor(context, node);
  return paragraphs(
    `Task ${node.id} is yours: ${node.subject}`,
    node.description,
    await goalIn(context, node),
    await contractIn(context, node),
    before.length > 0 &&
      `Before it:\n${before.map(({ subject, status, summary }) => `- ${quote(subject)}: ${summary ? quote(clip(summary, SHOWN.summary)) : status}`).join("\n")}`,
    node.revises && "You have a new folder, which holds all of the graph's work so far.",
    node.mutates
      ? "You need not commit: the host commits and merges what you leave in the folder."
      : "This task changes no files.",
    check && `It must pass this check. Run it yourself before you hand the task in:\n\n${indented(check)}`,
    `When it is done, call task_submit${outcomes.length > 0 ? `, with the outcome that fits: ${outcomes.map(quote).join(" or ")}` : ""}. If you cannot go on, call task_blocked.`,
  );
}

/** Each review is a conversation of its own. */
async function rejectionsOf({ tx }: TeamContext, node: Node): Promise<string | false> {
  const reviews = await tx
    .selectFrom("attempts")
    .select("summary")
    .where("task_id", "=", node.id)
    .where("kind", "=", "review")
    .where("outcome", "=", "reject")
    .orderBy("id", "desc")
    .limit(SHOWN.rejections)
    .execute();
  const findings = reviews.reverse().map(({ summary }) => indented(clip(summary ?? "", SHOWN.summary)));
  return (
    findings.length > 0 &&
    paragraphs("It was rejected before, with these findings. See that they are met:", ...findings)
  );
}

export const reviewBrief = async (
  context: TeamContext,
  node: Node,
  { member, summary }: Attempt,
  { diff, checkOutput }: { diff: string; checkOutput: string },
) =>
  paragraphs(
    `Review ${member}'s work on task ${node.id}: ${node.subject}`,
    node.description,
    await goalIn(context, node),
    await contractIn(context, node),
    await rejectionsOf(context, node),
    `${member} reports:\n\n${indented(clip(summary ?? "", SHOWN.summary))}`,
    node.checked_by
      ? `It has passed its check, so you need not run that again:\n\n${indented(node.checked_by)}`
      : "No check has been run on it.",
    // A check can pass without running the tests that the change adds, and only its output shows that.
    checkOutput.trim() && `The check printed:\n\n${indented(clipMiddle(checkOutput.trim(), SHOWN.check))}`,
    diff && `The change:\n\n${indented(clipMiddle(diff, SHOWN.diff))}`,
    'Change nothing. Call task_submit with the outcome "approve", or with "reject" and a summary of what must change.',
  );

const SUBMIT_AGAIN = "then call task_submit again. Your new summary replaces the last, so let it cover the whole task.";

export const setbackBrief = ({ id }: Node, { text, output }: Finding, attemptsLeft: number) =>
  paragraphs(
    `Task ${id} is back with you. ${text}`,
    output && indented(output),
    `You have ${plural(attemptsLeft, "attempt")} left. Mend it, ${SUBMIT_AGAIN}`,
  );

/** What a member is told once the graph's branch, at `tip`, has been merged into its worktree and setup has run again. */
export const caughtUp = (conflicts: string[], tip: string, setup: Verification | undefined) =>
  `\n\n${paragraphs(
    "The graph's branch has been merged into your worktree.",
    conflicts.length > 0 &&
      `Resolve the conflicts in ${clip(listOf(conflicts), 4000)}, keeping what both sides meant. A file with no conflict markers holds one side only, and must be changed too. The graph's side is: git show ${tip.slice(0, 10)}:PATH`,
    setup?.failure && `${setup.failure}\n\n${indented(clipMiddle(setup.output, SHOWN.setup))}`,
  )}`;

/** Why a task that had stopped is back with its member, in words for that member. The record's are for the operator. */
export function retryReason({ reason }: Node, { member, stage, summary }: Attempt): string {
  if (stage === "blocked" && reason.startsWith(`${member} is blocked`))
    return `You had reported that you were blocked: ${quote(clip(summary ?? "", 400))}. The operator has asked you to try again.`;
  return `${reason.replace(/ No attempt is left\.$/, "")} The operator has given you more attempts.`;
}

/** The operator may have changed the check since the task's brief named it. */
export const retryBrief = ({ id }: Node, why: string, check: string | null) =>
  paragraphs(
    `Task ${id} is back with you. ${why}`,
    check && `Its check is now:\n\n${indented(check)}`,
    `Go on with it, ${SUBMIT_AGAIN}`,
  );

export const CARRY_ON =
  "Your work was cut off. Your folder is as you left it, but a step that was under way may or may not have taken effect, so look before you repeat one.";

export const startedAfresh = ({ worktree }: Attempt) =>
  `The operator had this task started afresh. ${worktree ? "You have a new folder, which holds none of the earlier attempt's changes." : "Do not rely on anything that the earlier attempt did."}`;

/** What a member is told when the host could not finish a node's merge by itself. */
export const mergedIn = (conflicts: string[], commit: string, setup: Verification) =>
  `\n\n${paragraphs(
    conflicts.length > 0 &&
      `The merge has conflicts in ${clip(listOf(conflicts), 4000)}. Resolve them, keeping what both sides meant. A file with no conflict markers holds one side only, and must be changed too. The other side is: git show ${commit.slice(0, 10)}:PATH`,
    setup.failure && `${setup.failure}\n\n${indented(clipMiddle(setup.output, SHOWN.setup))}`,
  )}`;
