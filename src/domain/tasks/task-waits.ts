import { clip } from "../../core/text.ts";
import type { Row } from "../../store/tables.ts";
import type { Block } from "../approvals/blocks.ts";
import { blockInWords, blocksFor, blocksOf } from "../approvals/blocks.ts";
import { pendingApprovals, stalledSubjects } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { openAsks } from "../messaging/asks.ts";
import type { Task } from "./tasks.ts";
import { isUnfinished, taskSubject } from "./tasks.ts";

const SUMMARY_SHOWN = 160;

/** Reads what can hold a member up. The function that it returns says what one task waits on, if it is not moving. */
export async function readTaskWaits(context: TeamContext) {
  const blocks = await blocksOf(context);
  const asks = (await openAsks(context)).filter((ask) => ask.waiting);
  const actions = await pendingApprovals(context)
    .select(["id", "member", "summary"])
    .where("kind", "=", "action")
    .execute();
  const stalled = await stalledSubjects(context);

  return (task: Task, member: string): string | undefined => {
    const [block] = blocksFor(blocks, member);
    if (block) return `${member} is ${stateIn(block)}. ${blockInWords(context, block)}`;
    const action = actions.find((item) => item.member === member);
    if (action) return `It waits for your approval (${action.id}): ${clip(action.summary, SUMMARY_SHOWN)}`;
    const ask = asks.find(({ asker }) => asker === member);
    if (ask) return `${member} is waiting for an answer from ${ask.target}.`;
    if (!stalled.has(taskSubject(task.id))) return undefined;
    return task.graph_id
      ? `${member} has not handed it in, even after a reminder. Post to ${member}, or retry or skip the task.`
      : `${member} has not finished it, even after a reminder. Post to ${member}, or give it to somebody else.`;
  };
}

const stateIn = ({ cause }: Block) =>
  cause === "paused" ? "paused" : cause === "retry" ? "waiting to try again" : "parked";

/** The member whose move it is: the one with the live attempt or review, or the owner of a board task that is ready. */
export function memberToMove(task: Task, attempts: Row<"attempts">[]): string | undefined {
  if (!isUnfinished(task) || task.waiting > 0) return undefined;
  if (task.status === "pending" || !task.graph_id) return task.queue && task.owner ? task.owner : undefined;
  return attempts.findLast(({ stage }) => stage === "waiting" || stage === "working")?.member;
}
