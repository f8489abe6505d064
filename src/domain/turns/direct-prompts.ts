import { unlessNone } from "../../store/census.ts";
import { prepared } from "../../store/prepared.ts";
import type { Database } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

/** What the operator, or a peer that it is lent to, has said to one member alone and it has not handled yet. None of it is in the team's log. */
export const promptsFor = (db: Database, teamId: string, member: string) =>
  db.selectFrom("prompts").selectAll().where("team_id", "=", teamId).where("member", "=", member).orderBy("id");

const firstPrompt = unlessNone(
  (db, teamId) => db.selectFrom("prompts").select("id").where("team_id", "=", teamId),
  prepared((db, teamId: string, member: string) => promptsFor(db, teamId, member).limit(1)),
);

export const nextPrompt = async ({ tx, team }: TeamContext, member: string) =>
  (await firstPrompt(tx, team.id, member))[0];

/** A prompt has been handled, with this reply, or cut off for good. A peer that sent it can now collect the result. */
export async function closePrompt({ tx }: TeamContext, id: string, reply: string | undefined): Promise<void> {
  await tx.deleteFrom("prompts").where("id", "=", id).execute();
  await tx
    .updateTable("peer_tasks")
    .set({ state: reply === undefined ? "canceled" : "completed", reply })
    .where("id", "=", id)
    .execute();
}
