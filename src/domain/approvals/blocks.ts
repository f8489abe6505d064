import { newId } from "../../core/id.ts";
import { storable, typed } from "../../core/text.ts";
import type { ApprovalKind, BlockCause } from "../../core/vocabulary.ts";
import { oftenEmpty } from "../../store/census.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import { updateMember } from "../teams/members.ts";
import { addToInbox, withdrawApproval } from "./inbox.ts";

export type Block = Row<"stops">;

/** Where each cause of a block shows in the inbox. The operator knows of a pause, and a retry ends by itself. */
const inboxKind: Record<BlockCause, ApprovalKind | undefined> = {
  paused: undefined,
  retry: undefined,
  failure: "stalled",
  setup: "stalled",
  budget: "budget",
  breaker: "escalation",
};

export const blockSubject = ({ id }: Pick<Block, "id">) => `stop:${id}`;

const teamBlocks = oftenEmpty((db, teamId: string) =>
  db.selectFrom("stops").selectAll().where("team_id", "=", teamId).orderBy("id"),
);

export const blocksOf = ({ tx, team }: TeamContext) => teamBlocks(tx, team.id);

export const blocksFor = (blocks: Block[], member: string) =>
  blocks.filter((block) => block.member === null || block.member === member);

/** Keeps a member, or with no member the whole team, from starting turns. Mail goes on arriving. */
export async function addBlock(
  context: TeamContext,
  {
    member,
    cause,
    until,
    topic,
    ...given
  }: Pick<Block, "member" | "cause" | "reason"> & { until?: number; topic?: string },
): Promise<void> {
  if ((await blocksOf(context)).some((other) => other.member === member && other.cause === cause)) return;
  const id = newId("stop");
  const reason = storable(given.reason);
  await context.tx.insertInto("stops").values({ id, team_id: context.team.id, member, cause, reason, until }).execute();
  context.emit(member ? "member.stopped" : "team.stopped", { member, cause, reason });
  await offerBlock(context, { id, member, cause, reason }, topic);
}

/** Puts a block in the inbox, unless it is there or is of a kind that never goes there. */
export async function offerBlock(
  context: TeamContext,
  { id, member, cause, reason }: Pick<Block, "id" | "member" | "cause" | "reason">,
  topic?: string,
) {
  const kind = inboxKind[cause];
  const advice = cause === "budget" ? " Approve to allow as much again today." : "";
  const summary = `${member ?? `Team ${context.team.name}`} is parked. ${reason}${advice}`;
  return (
    kind &&
    addToInbox(context, {
      kind,
      subject: blockSubject({ id }),
      member,
      topic,
      summary,
      detail: { about: "stop", cause },
    })
  );
}

/** Why it is stopped, and how to start it again whether or not its item is still in the inbox. */
export function blockInWords({ team }: TeamContext, { member, cause, reason }: Block): string {
  if (cause === "retry") return reason;
  const why = member === null && cause !== "paused" ? `The team is parked. ${reason}` : reason;
  const resume = `resume ${member ?? "the team"}: troupe team resume ${typed(team.name)}${member ? ` ${typed(member)}` : ""}`;
  return cause === "budget"
    ? `${why} It goes on at midnight UTC. To allow more now, ${resume}`
    : `${why} To go on, ${resume}`;
}

export async function clearBlocks(context: TeamContext, which: (block: Block) => boolean): Promise<void> {
  for (const { id, member, cause } of (await blocksOf(context)).filter(which)) {
    await context.tx.deleteFrom("stops").where("id", "=", id).execute();
    await withdrawApproval(context, blockSubject({ id }));
    if (member && (cause === "failure" || cause === "setup"))
      await updateMember(context, member).set({ failures: 0 }).execute();
    context.emit(member ? "member.resumed" : "team.resumed", { member, cause });
  }
}
