import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { exactlyOne, prepared } from "../../store/prepared.ts";
import type { TeamContext } from "./context.ts";

export const turnEnd = prepared((db, id: string) =>
  db.selectFrom("turns").select("ended_at as over").where("id", "=", id),
);

const memberEnd = prepared((db, teamId: string, name: string) =>
  db.selectFrom("members").select("retired_at as over").where("team_id", "=", teamId).where("name", "=", name),
);

/** Whatever was already on its way, a retired member and a turn that has ended change nothing more. */
export async function assertActorActive({ tx, team }: TeamContext, actor: Actor): Promise<void> {
  if (actor.role !== "member") return;
  const { over } = await exactlyOne(actor.turnId ? turnEnd(tx, actor.turnId) : memberEnd(tx, team.id, actor.name));
  if (over !== null)
    throw new Refusal("forbidden", actor.turnId ? "This turn has ended." : `${actor.name} is retired.`);
}
