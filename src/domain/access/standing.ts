import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import type { Scope } from "../scope.ts";

/** Whatever was already on its way, a retired member and a turn that has ended change nothing more. */
export async function checkStanding({ tx, team }: Scope, actor: Actor): Promise<void> {
  if (actor.role !== "member") return;
  const query = actor.turnId
    ? tx.selectFrom("turns").select("ended_at as over").where("id", "=", actor.turnId)
    : tx
        .selectFrom("members")
        .select("retired_at as over")
        .where("team_id", "=", team.id)
        .where("name", "=", actor.name);
  const { over } = await query.executeTakeFirstOrThrow();
  if (over !== null)
    throw new Refusal("forbidden", actor.turnId ? "This turn has ended." : `${actor.name} is retired.`);
}
