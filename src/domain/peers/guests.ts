import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { Row } from "../../store/tables.ts";
import type { HostContext, Services, TeamContext } from "../kernel/context.ts";
import { teamTransaction } from "../kernel/context.ts";
import { detectInjection } from "../messaging/injection-screen.ts";
import { closePrompt } from "../turns/direct-prompts.ts";
import { endTurn } from "../turns/turn-end.ts";
import { runningTurns } from "../turns/turns.ts";
import type { Peer } from "./peers.ts";

// This host's side of lending a member: a peer's batch of mail becomes a prompt for it, and the closing text is the reply.

export type PeerTask = Row<"peer_tasks">;

const letter = z.object({
  id: z.string(),
  from: z.string(),
  to: z.string().optional(),
  kind: z.string().optional(),
  topic: z.string().optional(),
  replyTo: z.string().optional(),
  text: z.string(),
});

/** A batch, as one Troupe host sends it to another. */
export const peerDelivery = z.object({
  team: field.name,
  member: field.name,
  charter: z.string(),
  teammates: z.array(z.object({ name: z.string(), role: z.string() })),
  boundaries: z.string(),
  mail: z.array(letter),
  closing: z.string(),
});
export type PeerDelivery = z.output<typeof peerDelivery>;

const MOST_WAITING = 200;

const screened = (text: string) =>
  detectInjection(text) ? "[Withheld by this host's injection screen. Say so in your reply.]" : text;

const tasksFrom = ({ tx }: HostContext, { key }: Peer) =>
  tx.selectFrom("peer_tasks").selectAll().where("peer", "=", key);

export const peerTask = (context: HostContext, peer: Peer, id: string) =>
  tasksFrom(context, peer).where("id", "=", id).executeTakeFirst();

/** Why the peer's mail cannot be answered here, if it cannot. */
export async function whyUnserved({ tx }: HostContext, { lent_team, lent_member }: Peer): Promise<string | undefined> {
  const lent = await tx
    .selectFrom("members")
    .innerJoin("teams", "teams.id", "team_id")
    .select("members.name")
    .where("team_id", "=", lent_team ?? "")
    .where("members.name", "=", lent_member ?? "")
    .where("retired_at", "is", null)
    .where("archived_at", "is", null)
    .executeTakeFirst();
  return lent ? undefined : "That host lends this one no member. Its owner can, with: troupe peer lend";
}

/** The same message gives the same task, however often it is sent. */
export async function receiveFromPeer(
  context: TeamContext,
  peer: Peer,
  message_id: string,
  batch: PeerDelivery,
): Promise<PeerTask> {
  const { tx, team, now } = context;
  const earlier = await tasksFrom(context, peer).where("message_id", "=", message_id).executeTakeFirst();
  if (earlier) return earlier;
  if (
    (await tasksFrom(context, peer).where("state", "=", "working").limit(MOST_WAITING).execute()).length ===
    MOST_WAITING
  )
    throw new Refusal("busy", "Too much of your mail is waiting here.");
  const task: PeerTask = {
    id: newId("prm"),
    peer: peer.key,
    message_id,
    context_id: `${batch.team}/${batch.member}`,
    state: "working",
    reply: "",
  };
  // A sender has one batch out for each member, so it will not ask after the ones before.
  await tx
    .deleteFrom("peer_tasks")
    .where("peer", "=", peer.key)
    .where("context_id", "=", task.context_id)
    .where("state", "!=", "working")
    .execute();
  await tx.insertInto("peer_tasks").values(task).execute();
  const text = JSON.stringify({
    ...batch,
    charter: screened(batch.charter),
    boundaries: screened(batch.boundaries),
    mail: batch.mail.map((item) => ({ ...item, text: screened(item.text) })),
  });
  const member = peer.lent_member ?? "";
  await tx
    .insertInto("prompts")
    .values({
      id: task.id,
      team_id: team.id,
      member,
      text,
      guest: pack({ peer: peer.key, team: batch.team, member: batch.member }),
      created_at: now,
    })
    .execute();
  context.emit("member.updated", { member });
  return task;
}

/** Stops work on these of a peer's tasks, wherever it has got to. */
export async function cancelPeerTasks(services: Services, peer: Peer, only?: string): Promise<void> {
  const open = services.store.db
    .selectFrom("prompts")
    .innerJoin("peer_tasks", "peer_tasks.id", "prompts.id")
    .select(["prompts.id", "team_id"])
    .where("peer", "=", peer.key);
  for (const { id, team_id } of await (only ? open.where("prompts.id", "=", only) : open).execute()) {
    await teamTransaction(services, team_id, async (context) => {
      const turn = (await runningTurns(context)).find(({ receipt }) => unpack(receipt).prompt === id);
      if (turn)
        await endTurn(context, turn.id, { status: "interrupted", cause: `its work for ${peer.name} was cancelled` });
      else await closePrompt(context, id, undefined);
    });
  }
}
