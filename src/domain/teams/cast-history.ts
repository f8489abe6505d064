import type { TeamContext } from "../kernel/context.ts";

export const confirmedCasts = ({ tx, team }: TeamContext) =>
  tx
    .selectFrom("casts")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("confirmed_at", "is not", null)
    .orderBy("confirmed_at")
    .orderBy("id")
    .execute();
