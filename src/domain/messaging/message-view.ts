import { z } from "zod";
import type { Actor } from "../../core/actor.ts";
import { iso } from "../../core/clock.ts";
import { messageKinds } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import { prepared } from "../../store/prepared.ts";
import type { Database } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import { attachedView } from "./attachments.ts";
import type { Message } from "./message-log.ts";

const delivery = z.object({
  member: z.string(),
  state: z.enum(["queued", "shown", "handled", "undeliverable"]),
  wakes: z.boolean(),
});

export const messageView = z.object({
  id: z.string(),
  seq: z.number().describe("Its place in the team's log. As text, it is a cursor for team_feed."),
  from: z.string(),
  to: z.string().nullable(),
  kind: z.enum(messageKinds),
  topic: z.string(),
  text: z.string(),
  attachments: z.array(attachedView),
  replyTo: z.string().nullable(),
  held: z.boolean(),
  discarded: z.boolean(),
  delivery: z.array(delivery),
  createdAt: z.string(),
});

type MessageView = z.output<typeof messageView>;

export const WITHHELD = "[held for the operator]";

/** Held text is for the operator to judge. Apart from its author, no member or model is shown it. */
export function isWithheld(message: Pick<Message, "hold" | "sender">, reader: Actor): boolean {
  if (message.hold === null) return false;
  return reader.role === "member" ? reader.name !== message.sender : reader.viaModel === true;
}

const deliveriesIn = (db: Database, teamId: string) =>
  db
    .selectFrom("deliveries as d")
    .innerJoin("members as m", (join) => join.onRef("m.team_id", "=", "d.team_id").onRef("m.name", "=", "d.member"))
    .select(["d.seq", "d.member", "d.mode", "m.cursor", "m.shown", "m.retired_at"])
    .where("d.team_id", "=", teamId)
    .orderBy("d.seq")
    .orderBy("d.member");

const deliveriesOfOne = prepared((db, teamId: string, seq: number) =>
  deliveriesIn(db, teamId).where("d.seq", "=", seq),
);

export async function viewMessages(
  { tx, team }: TeamContext,
  reader: Actor,
  messages: Message[],
): Promise<MessageView[]> {
  if (messages.length === 0) return [];
  const bySeq = new Map<number, MessageView["delivery"]>(messages.map(({ seq }) => [seq, []]));
  const [only] = messages;
  const rows = await (only && messages.length === 1
    ? deliveriesOfOne(tx, team.id, only.seq)
    : deliveriesIn(tx, team.id)
        .where("d.seq", "in", [...bySeq.keys()])
        .execute());
  for (const { seq, member, mode, cursor, shown, retired_at } of rows) {
    const unhandled = seq <= shown || mode === "inline" ? "shown" : "queued";
    const state = seq <= cursor ? "handled" : retired_at === null ? unhandled : "undeliverable";
    bySeq.get(seq)?.push({ member, state, wakes: mode !== "quiet" });
  }
  return messages.map((message) => ({
    id: message.id,
    seq: message.seq,
    from: message.sender,
    to: message.recipient,
    kind: message.kind,
    topic: message.topic,
    text: isWithheld(message, reader) ? WITHHELD : message.text,
    attachments: message.attachments ? unpack(message.attachments) : [],
    replyTo: message.reply_to,
    held: message.hold !== null,
    discarded: message.hold === "discarded",
    delivery: bySeq.get(message.seq) ?? [],
    createdAt: iso(message.created_at),
  }));
}

export async function viewMessage(context: TeamContext & { actor: Actor }, message: Message): Promise<MessageView> {
  return (await viewMessages(context, context.actor, [message]))[0] as MessageView;
}
