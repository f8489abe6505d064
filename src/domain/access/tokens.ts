import { timingSafeEqual } from "node:crypto";
import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { digest, isMinted } from "../../core/id.ts";
import type { Database } from "../../store/tables.ts";

/** Only hashes are stored, so a copy of the database opens nothing. */
export async function authenticate(db: Database, ownerToken: string, token: string | undefined): Promise<Actor> {
  if (!token) throw new Refusal("unauthenticated", "Send a token as: Authorization: Bearer TOKEN.");
  return holderOf(db, ownerToken, digest(token));
}

export async function holderOf(db: Database, ownerToken: string, hash: string): Promise<Actor> {
  if (!isMinted(ownerToken) && timingSafeEqual(Buffer.from(hash), Buffer.from(digest(ownerToken))))
    return { role: "owner" };

  const row = await db.selectFrom("tokens").selectAll().where("hash", "=", hash).executeTakeFirst();
  if (row?.role === "viewer") return { role: "viewer", teamId: row.team_id ?? undefined };
  if (row?.team_id && row.member) return { role: "member", teamId: row.team_id, name: row.member };
  throw new Refusal("unauthenticated", "This host does not know that token. It may have been revoked.");
}
