import { HOST, OPERATOR } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { quote, storable } from "../../core/text.ts";
import type { MessageKind } from "../../core/vocabulary.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { pack } from "../../store/columns.ts";
import { insertRows, prepared } from "../../store/prepared.ts";
import type { Database, Row } from "../../store/tables.ts";
import { blocksOf } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { findMember } from "../teams/members.ts";
import { postAttachments } from "./attachments.ts";
import { topicNamed } from "./topics.ts";
import { type Address, type Delivery, recipientsOf } from "./wake-rules.ts";

export type Message = Row<"messages">;

export interface MessageDraft extends Address {
  kind: MessageKind;
  topic: string;
  text: string;
  chain?: number;
  replyTo?: string;
  idempotencyKey?: string;
  /** Their ids. */
  attachments?: string[] | undefined;
}

const reachable = (db: Database, teamId: string) =>
  db.selectFrom("members").select(["name", "is_system"]).where("team_id", "=", teamId).where("retired_at", "is", null);
const everyReachable = prepared(reachable);

async function oneReachable(context: TeamContext, name: string) {
  const member = name === OPERATOR ? undefined : await findMember(context, name);
  return member?.retired_at === null ? [member] : [];
}

/** Makes the reads that a post will need, so that they take one trip to the database. */
export const readAheadOfPost = (context: TeamContext, topic: string, to?: string) =>
  Promise.all([topicNamed(context, topic), blocksOf(context), to && findMember(context, to)]);

export async function deliveriesFor(context: TeamContext, address: Address): Promise<Delivery[]> {
  const { to, wakes } = address;
  const isForOne = to !== null && !wakes?.some((name) => name !== to);
  const rows = await (isForOne ? oneReachable(context, to) : everyReachable(context.tx, context.team.id));
  return recipientsOf(
    rows.map(({ name, is_system }) => ({ name, isSystem: is_system === 1 })),
    address,
  );
}

const advanceTeam = prepared((db, id: string, last_seq: number, exchanges: number) =>
  db.updateTable("teams").set({ last_seq, exchanges }).where("id", "=", id),
);

const advanceTopic = prepared((db, team_id: string, key: string, name: string, last_seq: number, exchanges: number) =>
  db
    .insertInto("topics")
    .values({ team_id, key, name, status: "open", exchanges, last_seq })
    .onConflict((conflict) => conflict.columns(["team_id", "key"]).doUpdateSet({ last_seq, exchanges })),
);

/**
 * Takes the next place in the team's log, and puts it in these members' mail. The topic keeps its first spelling. An exchange
 * counts against the topic's budget and the team's breaker.
 */
export async function assignSequence(context: TeamContext, topic: string, deliveries: Delivery[], isExchange = false) {
  const { tx, team } = context;
  const { key, name, exchanges } = await topicNamed(context, topic);
  const seq = ++team.last_seq;
  team.exchanges += Number(isExchange);
  await advanceTeam(tx, team.id, seq, team.exchanges);
  await advanceTopic(tx, team.id, key, name, seq, exchanges + Number(isExchange));
  const rows = deliveries.map(
    ({ member, wakes }) => ({ team_id: team.id, member, seq, mode: wakes ? "wake" : "quiet" }) as const,
  );
  await insertRows(tx, "deliveries", rows);
  return { seq, topic: name };
}

/** Stores a message with no questions asked. Members' messages go through `postAsMember`. */
export async function appendMessage(
  context: TeamContext,
  draft: MessageDraft,
  deliveries: Delivery[] | "held",
  { isExchange = false } = {},
): Promise<Message> {
  const { seq, topic } = await assignSequence(
    context,
    draft.topic,
    deliveries === "held" ? [] : deliveries,
    isExchange,
  );
  const message: Message = {
    id: newId("msg"),
    team_id: context.team.id,
    seq,
    kind: draft.kind,
    topic,
    sender: draft.from,
    recipient: draft.to,
    text: storable(draft.text),
    wakes: draft.wakes && pack([...draft.wakes]),
    chain: draft.chain ?? 0,
    reply_to: draft.replyTo ?? null,
    hold: deliveries === "held" ? "held" : null,
    idempotency_key: draft.idempotencyKey ?? null,
    attachments: draft.attachments?.length ? pack(await postAttachments(context, draft.attachments)) : null,
    created_at: context.now,
  };
  await insertRows(context.tx, "messages", [message]);
  context.emit("message.posted", { id: message.id });
  return message;
}

export type Notice = Pick<MessageDraft, "text"> & Partial<Omit<MessageDraft, "wakes">>;

/** A quiet notice from the host. One that somebody must act on goes through `wake`, which counts it. */
export const notify = (context: TeamContext, notice: Notice) => appendNotice(context, notice, []);

export async function appendNotice(context: TeamContext, notice: Notice, wakes: string[]): Promise<Message> {
  const draft: MessageDraft = {
    from: HOST,
    to: null,
    kind: "note",
    ...notice,
    wakes,
    topic: notice.topic ?? DEFAULT_TOPIC,
  };
  return appendMessage(context, draft, await deliveriesFor(context, draft));
}

export async function messageById({ tx, team }: TeamContext, id: string): Promise<Message> {
  const query = tx.selectFrom("messages").selectAll().where("id", "=", id).where("team_id", "=", team.id);
  const message = await query.executeTakeFirst();
  if (!message) throw new Refusal("not-found", `No message ${quote(id)} in ${team.name}.`);
  return message;
}

const messageByKey = prepared((db, teamId: string, sender: string, key: string) =>
  db
    .selectFrom("messages")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("sender", "=", sender)
    .where("idempotency_key", "=", key),
);

/** The message that an earlier try with the same idempotency key made. */
export async function findByIdempotencyKey(
  { tx, team }: TeamContext,
  from: string,
  key: string | undefined,
  text: string,
) {
  if (key === undefined) return undefined;
  const [message] = await messageByKey(tx, team.id, from, key);
  if (message && message.text !== storable(text)) {
    throw new Refusal(
      "conflict",
      `The idempotency_key ${quote(key)} was already used for another text (${message.id}).`,
    );
  }
  return message;
}

/** Mail that a waiting tool call has returned need not wake its member, or be handed over again. */
export async function markInline({ tx, team }: TeamContext, member: string, message: Message): Promise<void> {
  await tx
    .updateTable("deliveries")
    .set({ mode: "inline" })
    .where("team_id", "=", team.id)
    .where("seq", "=", message.seq)
    .where("member", "=", member)
    .execute();
}
