// The breaker counts every wake-up that members cause. Nothing that they can do at will restarts it, so one post of the
// operator's buys a bounded number of turns.

import { plural } from "../../core/text.ts";
import { prepared } from "../../store/prepared.ts";
import { addBlock, blocksOf, clearBlocks } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Message, Notice } from "./message-log.ts";
import { appendNotice, notify } from "./message-log.ts";

const setCount = prepared((db, id: string, exchanges: number) =>
  db.updateTable("teams").set({ exchanges }).where("id", "=", id),
);

export const isTripped = async (context: TeamContext) =>
  (await blocksOf(context)).some((block) => block.cause === "breaker");

export async function tripBreaker(context: TeamContext, topic: string): Promise<void> {
  const reason = `${plural(context.team.breaker, "exchange")} passed with no word from the operator.`;
  await notify(context, {
    kind: "escalation",
    topic,
    text: `The team is parked until the operator answers. ${reason}`,
  });
  await addBlock(context, { member: null, cause: "breaker", reason, topic });
}

/** For an act of the operator's that leaves a parked team parked, such as a verdict on something else. */
export async function restartBreakerCount({ tx, team }: TeamContext): Promise<void> {
  if (team.exchanges > 0) await setCount(tx, team.id, 0);
  team.exchanges = 0;
}

/** The operator has given the team work, or a graph that the operator started has moved on. */
export async function resetBreaker(context: TeamContext): Promise<void> {
  await restartBreakerCount(context);
  await clearBlocks(context, ({ cause }) => cause === "breaker");
}

/** A graph's own wake-ups are not counted, since its tasks and their attempts are limited already. */
export type WakeCause = "member" | "operator" | "graph";

/** A notice from the host that wakes the member who must act on it. */
export async function wake(context: TeamContext, member: string, cause: WakeCause, notice: Notice): Promise<Message> {
  const { team } = context;
  const message = await appendNotice(context, { to: member, ...notice }, [member]);
  if (cause === "operator") await restartBreakerCount(context);
  if (cause !== "member") return message;
  await setCount(context.tx, team.id, ++team.exchanges);
  if (team.exchanges >= team.breaker && !(await isTripped(context))) await tripBreaker(context, message.topic);
  return message;
}
