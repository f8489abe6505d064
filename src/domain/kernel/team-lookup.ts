import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { listOf, nameKey, quote } from "../../core/text.ts";
import { exactlyOne, prepared } from "../../store/prepared.ts";
import type { HostContext, Team } from "./context.ts";
import { teamRow } from "./context.ts";

const teamByKey = prepared((db, key: string) => db.selectFrom("teams").selectAll().where("key", "=", key));

/** The one team that a token is bound to, unless the caller means another. */
export function ownTeam(own: Team, reference: string | undefined): Team {
  if (reference === undefined || reference === own.id || nameKey(reference) === own.key) return own;
  throw new Refusal("forbidden", `This token reaches ${own.name} only.`);
}

/** The team that a caller means. A token that is bound to one team learns nothing about the others. */
export async function teamFor({ tx }: HostContext, actor: Actor, reference: string | undefined): Promise<Team> {
  if (actor.teamId) return ownTeam(await exactlyOne(teamRow(tx, actor.teamId)), reference);
  if (reference !== undefined) {
    const [byId] = reference.startsWith("team_") ? await teamRow(tx, reference) : [];
    const team = byId ?? (await teamByKey(tx, nameKey(reference)))[0];
    if (team) return team;
  }
  const known = await tx
    .selectFrom("teams")
    .select("name")
    .where("archived_at", "is", null)
    .orderBy("key")
    .limit(50)
    .execute();
  const choices = `Teams: ${listOf(known.map((team) => team.name))}.`;
  throw reference === undefined
    ? new Refusal("invalid", `project_id: is required. ${choices}`)
    : new Refusal("not-found", `No team ${quote(reference)}. ${choices}`);
}
