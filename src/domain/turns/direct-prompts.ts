import type { Scope } from "../scope.ts";

/** What the operator has said to one member alone and it has not handled yet. None of it is on the bus. */
export const promptsFor = ({ tx, team }: Scope, member: string) =>
  tx.selectFrom("prompts").selectAll().where("team_id", "=", team.id).where("member", "=", member).orderBy("id");
