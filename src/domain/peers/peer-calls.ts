import { z } from "zod";
import type { MemberActor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { clearBlocks } from "../approvals/blocks.ts";
import type { Services } from "../kernel/context.ts";
import { readOnlyContext, teamTransaction } from "../kernel/context.ts";
import { teamFor } from "../kernel/team-lookup.ts";
import { membersWithMail } from "../messaging/mail.ts";
import { findMember } from "../teams/members.ts";
import { runningTurns } from "../turns/turns.ts";
import type { Peer } from "./peers.ts";

/** What a member on a peer may do in the team. It reaches no memory and no file. */
export const PEER_TOOLS =
  /^((message|ask|answer)_teammate|(propose|decide)_contract|team_(contracts|status|feed)|task_(get|list|update))$/;

export const peerCall = z.object({
  team: field.reference,
  member: field.reference,
  tool: z.string().regex(PEER_TOOLS),
  input: z.unknown(),
});

/** The member that a peer speaks as. It must be one that names this peer, during a turn whose mail is with it. */
export async function speakerFor(
  services: Services,
  peer: Peer,
  { team, member: name }: z.output<typeof peerCall>,
): Promise<MemberActor> {
  // One answer for every way of being wrong, so that a peer learns nothing of other teams and members.
  const refusal = new Refusal("forbidden", `This host has no member ${name} in ${team} that you may speak as.`);
  const { id: teamId } = await teamFor(readOnlyContext(services), { role: "owner" }, team).catch((error) =>
    Promise.reject(error instanceof Refusal ? refusal : error),
  );
  const actor = await teamTransaction(services, teamId, async (context) => {
    const member = await findMember(context, name);
    if (member?.backend !== "peer" || member.peer !== peer.key || member.retired_at !== null) throw refusal;
    const turn = (await runningTurns(context)).find((running) => running.member === member.name);
    if (turn)
      return { role: "member", teamId, name: member.name, turnId: turn.id, topic: turn.topic, viaModel: true } as const;
    // The peer is back before this host's next try. That try can start now.
    await clearBlocks(context, (block) => block.member === member.name && block.cause === "retry");
    if ((await membersWithMail(context)).has(member.name)) return undefined;
    throw new Refusal("forbidden", `${member.name} has no mail in hand.`);
  });
  if (!actor) throw new Refusal("busy", "Its turn here has not resumed yet.");
  return actor;
}
