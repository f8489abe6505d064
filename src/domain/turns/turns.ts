import { exactlyOne, prepared } from "../../store/prepared.ts";
import type { TeamContext } from "../kernel/context.ts";

export const runningTurnRows = prepared((db, teamId: string) =>
  db.selectFrom("turns").selectAll().where("team_id", "=", teamId).where("ended_at", "is", null),
);

export const runningTurns = ({ tx, team }: TeamContext) => runningTurnRows(tx, team.id);

const latest = prepared((db, teamId: string, member: string) =>
  db
    .selectFrom("turns")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("member", "=", member)
    .orderBy("id", "desc")
    .limit(1),
);

export const latestTurn = async ({ tx, team }: TeamContext, member: string) => (await latest(tx, team.id, member))[0];

const turnRow = prepared((db, id: string) => db.selectFrom("turns").selectAll().where("id", "=", id));

export const turnById = ({ tx }: TeamContext, id: string) => exactlyOne(turnRow(tx, id));

export const turnsOf = ({ tx, team }: TeamContext, member: string) =>
  tx.selectFrom("turns").selectAll().where("team_id", "=", team.id).where("member", "=", member);
