import type { Actor } from "../../core/actor.ts";
import { DAY, MINUTE } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { digest, newSecret } from "../../core/id.ts";
import type { HostContext } from "../kernel/context.ts";
import { authenticate, holderOf } from "./tokens.ts";

// A browser never holds a token. It holds a session's key, which stands for one and ends with it.

const LINK_LIFETIME = 10 * MINUTE;
export const SESSION_LIFETIME = 30 * DAY;

/** A key with no token behind it is the code of a sign-in link. */
async function issue({ tx, now }: HostContext, token_hash: string | null): Promise<string> {
  const key = newSecret("browser");
  await tx.deleteFrom("browser_keys").where("expires_at", "<=", now).execute();
  await tx
    .insertInto("browser_keys")
    .values({ hash: digest(key), token_hash, expires_at: now + (token_hash ? SESSION_LIFETIME : LINK_LIFETIME) })
    .execute();
  return key;
}

/** The code is in the fragment, which a browser sends to no server and no proxy's log. */
export const signInPath = async (context: HostContext, then?: string) =>
  `/sign-in${then ? `?then=${encodeURIComponent(then)}` : ""}#${await issue(context, null)}`;

/** Trades a link's code, which works once, or a token for a session's key. */
export async function signIn(
  context: HostContext,
  ownerToken: string,
  given: { code?: string; token?: string },
): Promise<string> {
  const { tx, now } = context;
  if (given.token) {
    await authenticate(tx, ownerToken, given.token).then(({ role }) => {
      if (role === "member")
        throw new Refusal("forbidden", "The web app is for the owner and viewers. That is a member's token.");
    });
    return issue(context, digest(given.token));
  }
  const link = await tx
    .deleteFrom("browser_keys")
    .where("hash", "=", digest(given.code ?? ""))
    .where("token_hash", "is", null)
    .where("expires_at", ">", now)
    .returning("hash")
    .executeTakeFirst();
  if (!link)
    throw new Refusal("unauthenticated", "That link has been used or has expired. Get another with: troupe open");
  return issue(context, digest(ownerToken));
}

export async function sessionActor({ tx, now }: HostContext, ownerToken: string, key: string): Promise<Actor> {
  const session = await tx
    .selectFrom("browser_keys")
    .select("token_hash")
    .where("hash", "=", digest(key))
    .where("expires_at", ">", now)
    .executeTakeFirst();
  if (!session?.token_hash) throw new Refusal("unauthenticated", "This browser's session has ended. Sign in again.");
  return holderOf(tx, ownerToken, session.token_hash);
}

export async function signOut({ tx, emit }: HostContext, key: string): Promise<void> {
  await tx.deleteFrom("browser_keys").where("hash", "=", digest(key)).execute();
  emit("token.updated", {});
}
