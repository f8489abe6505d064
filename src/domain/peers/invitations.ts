import { z } from "zod";
import { HOUR, SECOND } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { announcedHost } from "../../core/home.ts";
import { digest, newSecret } from "../../core/id.ts";
import { outboundFetch } from "../../core/outbound.ts";
import type { Settings } from "../../core/settings.ts";
import { clip } from "../../core/text.ts";
import type { HostContext, Services } from "../kernel/context.ts";
import { hostTransaction } from "../kernel/context.ts";
import type { Peer } from "./peers.ts";
import { addPeer, checkUrl, updatePeer } from "./peers.ts";

// The inviter keeps the hash of a code. The joiner presents the code with a token for itself, and is given one back.

const INVITATION_LIFETIME = HOUR;
export const PAIRING_PATH = "/a2a/pair";

export type Terms = Pick<Peer, "name" | "allow_http" | "lent_team" | "lent_member">;

/** Where the other host can reach this one. */
export function ownUrl(settings: Settings, given: string | undefined, { allow_http }: Terms): string {
  const url = given ?? settings.publicUrl ?? announcedHost(settings.home);
  if (!url) throw new Refusal("conflict", "No host is running. Start one with: troupe serve");
  return checkUrl(url, allow_http === 1).origin;
}

export async function invite(context: HostContext, terms: Terms, url: string): Promise<string> {
  const code = newSecret("peer");
  await addPeer(context, {
    ...terms,
    kind: "host",
    inbound_hash: digest(code),
    invitation_expires_at: context.now + INVITATION_LIFETIME,
  });
  return `${url}${PAIRING_PATH}#${code}`;
}

export const pairingRequest = z.object({ code: field.line, url: field.line, token: field.line.regex(/^[\w-]+$/) });

export async function acceptPairing(
  context: HostContext,
  { code, url, token }: z.output<typeof pairingRequest>,
): Promise<{ token: string }> {
  const theirs = newSecret("peer");
  const peer = await context.tx
    .updateTable("peers")
    .set({ token, inbound_hash: digest(theirs), invitation_expires_at: null })
    .where("inbound_hash", "=", digest(code))
    .where("invitation_expires_at", ">", context.now)
    .returningAll()
    .executeTakeFirst();
  if (!peer) throw new Refusal("unauthenticated", "That invitation has been used or has expired.");
  await updatePeer(context, peer.key, { url: checkUrl(url, peer.allow_http === 1).origin });
  return { token: theirs };
}

const pairingAnswer = z.union([
  z.object({ value: pairingRequest.pick({ token: true }) }),
  z.object({ error: z.object({ message: z.string() }) }),
]);

export async function joinPeer(services: Services, terms: Terms, invitation: string, url: string): Promise<Peer> {
  const { origin, hash } = checkUrl(invitation, terms.allow_http === 1);
  if (!hash) throw new Refusal("invalid", "invitation: must be whole, with the part after its #.");
  const token = newSecret("peer");
  // The name is taken first, so that a clash does not use the invitation up.
  const { key } = await hostTransaction(services, (context) =>
    addPeer(context, { ...terms, kind: "host", invitation_expires_at: context.now }),
  );
  const answer = await outboundFetch(services.settings.env)(origin + PAIRING_PATH, {
    method: "POST",
    body: JSON.stringify({ code: hash.slice(1), url, token }),
    redirect: "error",
    signal: AbortSignal.timeout(15 * SECOND),
  })
    .then(async (response) => pairingAnswer.parse(await response.json()))
    .catch(() => ({ error: { message: "No Troupe host answered there." } }));
  const peer = await hostTransaction(services, async (context) =>
    "value" in answer
      ? updatePeer(context, key, {
          url: origin,
          token: answer.value.token,
          inbound_hash: digest(token),
          invitation_expires_at: null,
        })
      : void (await context.tx.deleteFrom("peers").where("key", "=", key).execute()),
  );
  if (!peer)
    throw new Refusal(
      "conflict",
      `Could not pair with ${origin}. ${"error" in answer ? clip(answer.error.message, 300) : ""}`,
    );
  return peer;
}
