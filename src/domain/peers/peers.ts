import type { Insertable } from "kysely";
import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { clip, listOf, nameKey, quote } from "../../core/text.ts";
import type { Row, Tables } from "../../store/tables.ts";
import type { HostContext, TeamContext } from "../kernel/context.ts";

export type Peer = Row<"peers">;

export const findPeer = ({ tx }: HostContext, name: string) =>
  tx.selectFrom("peers").selectAll().where("key", "=", nameKey(name)).executeTakeFirst();

export async function peerNamed(context: HostContext, name: string): Promise<Peer> {
  const peer = await findPeer(context, name);
  if (peer) return peer;
  const known = await context.tx.selectFrom("peers").select("name").orderBy("key").limit(50).execute();
  throw new Refusal("not-found", `No peer ${quote(name)}. Peers: ${listOf(known.map((row) => row.name))}.`);
}

export async function addPeer(
  context: HostContext,
  fields: Omit<Insertable<Tables["peers"]>, "key" | "created_at">,
): Promise<Peer> {
  const key = nameKey(fields.name);
  await context.tx.deleteFrom("peers").where("key", "=", key).where("invitation_expires_at", "is not", null).execute();
  const peer = await context.tx
    .insertInto("peers")
    .values({ ...fields, key, created_at: context.now })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  if (!peer)
    throw new Refusal("conflict", `There is already a peer ${fields.name}. Revoke it first, or choose another name.`);
  context.emit("peer.updated", { peer: peer.name });
  return peer;
}

export function updatePeer(context: HostContext, key: string, change: Partial<Peer>) {
  context.emit("peer.updated", { peer: key });
  return context.tx.updateTable("peers").set(change).where("key", "=", key).returningAll().executeTakeFirst();
}

/** Mail and tokens cross this link, so beyond this machine it must be encrypted unless the owner has said otherwise. */
export function checkUrl(given: string, allowsHttp: boolean): URL {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Refusal("invalid", `${quote(clip(given, 200))} must be an http or https URL, with no password in it.`);
  if (url.protocol === "https:" || allowsHttp || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return url;
  throw new Refusal(
    "invalid",
    `${url.origin} is plain HTTP beyond this machine. Use HTTPS, or on a network that you trust, --allow-http.`,
  );
}

/** The paired host that a token belongs to. */
export async function peerHolding({ tx }: HostContext, token = ""): Promise<Peer> {
  const peer = await tx
    .selectFrom("peers")
    .selectAll()
    .where("inbound_hash", "=", digest(token))
    .where("invitation_expires_at", "is", null)
    .executeTakeFirst();
  if (!peer) throw new Refusal("unauthenticated", "This host is not paired with the holder of that token.");
  return peer;
}

/** The peer that a new member names. A URL stands for an A2A agent, which becomes a peer under that address. */
export async function peerForMember(context: TeamContext & { actor: Actor }, given: string): Promise<Peer> {
  if (!given.includes("://")) return peerNamed(context, given);
  if (context.actor.viaModel)
    throw new Refusal("forbidden", "Only the owner, by CLI, sends a team's mail to a new address.");
  const url = checkUrl(given, false).href;
  return (await findPeer(context, url)) ?? addPeer(context, { name: url, kind: "agent", url, allow_http: 0 });
}
