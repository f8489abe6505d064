import { MINUTE } from "../../../core/clock.ts";
import { prepared, theOne } from "../../../store/prepared.ts";
import type { Row } from "../../../store/tables.ts";
import type { Scope } from "../../kernel/context.ts";
import { anyMember } from "../../teams/members.ts";
import { profileNamed } from "../../teams/profiles.ts";
import { APART } from "./relevance.ts";

export type Shelf = Row<"shelves">;

export const sharedShelf = ({ team }: Scope) => `team:${team.id}`;

export async function privateShelf(scope: Scope, name: string): Promise<string> {
  const member = await anyMember(scope, name);
  const profile = member.profile ? await profileNamed(scope, member.profile) : undefined;
  return profile?.own_memory ? `profile:${profile.key}` : `member:${scope.team.id}:${member.name}`;
}

const shelfNamed = prepared((db, name: string) => db.selectFrom("shelves").selectAll().where("name", "=", name));

export const findShelf = async ({ tx }: Scope, name: string) => (await shelfNamed(tx, name))[0];

const claimShelf = prepared((db, name: string) =>
  db
    .insertInto("shelves")
    .values({ name })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ name }))
    .returningAll(),
);

/** Makes the shelf if it is new, and locks it: a profile's shelf is not covered by any one team's lock. */
export const shelfToWrite = ({ tx }: Scope, name: string) => theOne(claimShelf(tx, name));

/** Memories that are written within this time of each other count as neighbours. */
const ONE_SITTING = 10 * MINUTE;

export async function takePosition({ tx, now }: Scope, shelf: Shelf): Promise<number> {
  const position = shelf.last_position + (now - shelf.written_at <= ONE_SITTING ? 1 : APART);
  await tx
    .updateTable("shelves")
    .set({ last_position: position, written_at: now })
    .where("id", "=", shelf.id)
    .execute();
  return position;
}
