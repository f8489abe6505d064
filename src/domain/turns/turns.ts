import { sql } from "kysely";
import type { MemberActor } from "../../core/actor.ts";
import { prepared, theOne } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import type { Scope } from "../kernel/context.ts";
import { DEFAULT_TOPIC } from "../messaging/wake-rules.ts";

export type TurnRow = Row<"turns">;

const running = prepared((db, teamId: string) =>
  db.selectFrom("turns").selectAll().where("team_id", "=", teamId).where("ended_at", "is", null),
);

export const runningTurns = ({ tx, team }: Scope) => running(tx, team.id);

const latest = prepared((db, teamId: string, member: string) =>
  db
    .selectFrom("turns")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("member", "=", member)
    .orderBy("id", "desc")
    .limit(sql.lit(1)),
);

export const latestTurn = async ({ tx, team }: Scope, member: string) => (await latest(tx, team.id, member))[0];

const turnRow = prepared((db, id: string) => db.selectFrom("turns").selectAll().where("id", "=", id));

export const turnById = ({ tx }: Scope, id: string) => theOne(turnRow(tx, id));

export const turnsOf = ({ tx, team }: Scope, member: string) =>
  tx.selectFrom("turns").selectAll().where("team_id", "=", team.id).where("member", "=", member);

/** A message with no topic takes that of the mail that woke the turn. */
export async function topicFor(scope: Scope, { turnId }: MemberActor, given: string | undefined): Promise<string> {
  if (given || !turnId) return given ?? DEFAULT_TOPIC;
  return (await turnById(scope, turnId)).topic;
}
