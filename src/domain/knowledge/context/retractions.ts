import type { TeamContext } from "../../kernel/context.ts";
import { notify } from "../../messaging/message-log.ts";

// A conversation only grows, so what it was told cannot be taken out. It can be told again, or told to let go.

/** The record has changed. Whoever it is picked for next is given it afresh. */
export const markBriefingStale = ({ tx }: TeamContext, id: string) =>
  tx.updateTable("briefings").set({ turn_id: null }).where("record_id", "=", id).execute();

/** The member's conversation was summarised or lost, and holds only what has been restated. */
export async function forgetBriefings(
  { tx, team }: TeamContext,
  member: string,
  restated: string[] = [],
): Promise<void> {
  const query = tx
    .updateTable("briefings")
    .set({ turn_id: null })
    .where("team_id", "=", team.id)
    .where("member", "=", member);
  await (restated.length > 0 ? query.where("record_id", "not in", restated) : query).execute();
}

/** Tells the members who were given a record, quietly, that it no longer holds. */
export async function retract(
  context: TeamContext,
  id: string,
  text: string,
  affects = (_member: string) => true,
): Promise<void> {
  const { tx } = context;
  for (const { member } of await tx
    .selectFrom("briefings")
    .select("member")
    .where("record_id", "=", id)
    .orderBy("member")
    .execute()) {
    if (!affects(member)) continue;
    await tx.deleteFrom("briefings").where("record_id", "=", id).where("member", "=", member).execute();
    await notify(context, { to: member, text });
  }
}
