import type { MemberActor } from "../../core/actor.ts";
import type { Row } from "../../store/tables.ts";
import { DEFAULT_TOPIC } from "../bus/waking.ts";
import type { Scope } from "../scope.ts";

export type TurnRow = Row<"turns">;

export const runningTurns = ({ tx, team }: Scope) =>
  tx.selectFrom("turns").selectAll().where("team_id", "=", team.id).where("ended_at", "is", null).execute();

export const turnsOf = ({ tx, team }: Scope, member: string) =>
  tx.selectFrom("turns").selectAll().where("team_id", "=", team.id).where("member", "=", member);

/** A message with no topic takes that of the mail that woke the turn. */
export async function topicFor({ tx }: Scope, { turnId }: MemberActor, given: string | undefined): Promise<string> {
  if (given || !turnId) return given ?? DEFAULT_TOPIC;
  return (await tx.selectFrom("turns").select("topic").where("id", "=", turnId).executeTakeFirstOrThrow()).topic;
}
