import { sql } from "kysely";
import { MINUTE } from "../../../core/clock.ts";
import { oftenEmpty } from "../../../store/census.ts";
import { exactlyOne, prepared } from "../../../store/prepared.ts";
import type { Database, Row } from "../../../store/tables.ts";
import { contains } from "../../../store/text-match.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { anyMember } from "../../teams/members.ts";
import { profileNamed } from "../../teams/profiles.ts";
import { UNRELATED_POSITION_GAP } from "./relevance.ts";

export type MemoryNamespace = Row<"shelves">;

export const sharedNamespace = ({ team }: TeamContext) => `team:${team.id}`;

export const profileNamespace = (key: string) => `profile:${key}`;

export async function privateNamespace(context: TeamContext, name: string): Promise<string> {
  const member = await anyMember(context, name);
  const profile = member.profile ? await profileNamed(context, member.profile) : undefined;
  return profile?.own_memory ? profileNamespace(profile.key) : `member:${context.team.id}:${member.name}`;
}

const namespaceNamed = prepared((db, name: string) => db.selectFrom("shelves").selectAll().where("name", "=", name));

export const findNamespace = async ({ tx }: TeamContext, name: string) => (await namespaceNamed(tx, name))[0];

const teamNamespace = oftenEmpty((db, teamId) =>
  db.selectFrom("shelves").selectAll().where("name", "=", sql<string>`'team:' || ${teamId}`),
);

export const findSharedNamespace = async ({ tx, team }: TeamContext) => (await teamNamespace(tx, team.id))[0];

const claimNamespace = prepared((db, name: string) =>
  db
    .insertInto("shelves")
    .values({ name })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ name }))
    .returningAll(),
);

/** Makes the namespace if it is new, and locks it, since a profile's namespace is not covered by any one team's lock. */
export const namespaceToWrite = ({ tx }: TeamContext, name: string) => exactlyOne(claimNamespace(tx, name));

/** Memories that are written within this time of each other count as neighbours. */
const SAME_BATCH_WINDOW = 10 * MINUTE;

export async function takePosition({ tx, now }: TeamContext, namespace: MemoryNamespace): Promise<number> {
  const position =
    namespace.last_position + (now - namespace.written_at <= SAME_BATCH_WINDOW ? 1 : UNRELATED_POSITION_GAP);
  await tx
    .updateTable("shelves")
    .set({ last_position: position, written_at: now })
    .where("id", "=", namespace.id)
    .execute();
  return position;
}

/** For a team whose memories have all been deleted. */
export async function deleteNamespacesOf(tx: Database, teamId: string): Promise<void> {
  const own = tx
    .selectFrom("shelves")
    .select("id")
    .where(contains("name", `:${teamId}`));
  await tx.deleteFrom("memory_terms").where("shelf", "in", own).execute();
  await tx.deleteFrom("shelves").where("id", "in", own).execute();
}
