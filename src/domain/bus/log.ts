import { HOST } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { nameKey, quote, storable } from "../../core/text.ts";
import type { MessageKind } from "../../core/vocabulary.ts";
import { pack } from "../../store/columns.ts";
import type { Row } from "../../store/tables.ts";
import type { Scope } from "../scope.ts";
import { topicNamed } from "./topics.ts";
import { type Address, audience, DEFAULT_TOPIC, type Delivery } from "./waking.ts";

export type Message = Row<"messages">;

export interface Draft extends Address {
  kind: MessageKind;
  topic: string;
  text: string;
  chain?: number;
  replyTo?: string;
  idempotencyKey?: string;
}

export async function route({ tx, team }: Scope, address: Address): Promise<Delivery[]> {
  let query = tx
    .selectFrom("members")
    .select(["name", "is_system"])
    .where("team_id", "=", team.id)
    .where("retired_at", "is", null);
  if (address.to !== null) query = query.where("name", "in", [address.to, ...(address.wakes ?? [])]);
  const roster = (await query.execute()).map(({ name, is_system }) => ({ name, isSystem: is_system === 1 }));
  return audience(roster, address);
}

/** Takes the next place in the team's log, and puts it in these members' mail. */
export async function place({ tx, team }: Scope, topic: string, deliveries: Delivery[]): Promise<number> {
  const { last_seq: seq } = await tx
    .updateTable("teams")
    .set((eb) => ({ last_seq: eb("last_seq", "+", 1) }))
    .where("id", "=", team.id)
    .returning("last_seq")
    .executeTakeFirstOrThrow();
  await tx
    .insertInto("topics")
    .values({ team_id: team.id, key: nameKey(topic), name: topic, status: "open", exchanges: 0, last_seq: seq })
    .onConflict((conflict) => conflict.columns(["team_id", "key"]).doUpdateSet({ last_seq: seq }))
    .execute();
  if (deliveries.length > 0) {
    const rows = deliveries.map(
      ({ member, wakes }) => ({ team_id: team.id, member, seq, mode: wakes ? "wake" : "quiet" }) as const,
    );
    await tx.insertInto("deliveries").values(rows).execute();
  }
  return seq;
}

/** Stores a message with no questions asked. Members' messages go through `send`. */
export async function append(scope: Scope, draft: Draft, deliveries: Delivery[] | "held"): Promise<Message> {
  const { name: topic } = await topicNamed(scope, draft.topic);
  const message: Message = {
    id: newId("msg"),
    team_id: scope.team.id,
    seq: await place(scope, topic, deliveries === "held" ? [] : deliveries),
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
    created_at: scope.now,
  };
  await scope.tx.insertInto("messages").values(message).execute();
  scope.announce("message.posted", { id: message.id });
  return message;
}

/** A notice from the host. It is quiet except to whoever must act. */
export async function notify(scope: Scope, notice: Pick<Draft, "text"> & Partial<Draft>): Promise<Message> {
  const draft: Draft = {
    from: HOST,
    to: null,
    kind: "note",
    wakes: [],
    ...notice,
    topic: notice.topic ?? DEFAULT_TOPIC,
  };
  return append(scope, draft, await route(scope, draft));
}

export async function messageById({ tx, team }: Scope, id: string): Promise<Message> {
  const query = tx.selectFrom("messages").selectAll().where("id", "=", id).where("team_id", "=", team.id);
  const message = await query.executeTakeFirst();
  if (!message) throw new Refusal("not-found", `No message ${quote(id)} in ${team.name}.`);
  return message;
}

/** The message that an earlier try with the same idempotency key made. */
export async function earlierTry({ tx, team }: Scope, from: string, key: string | undefined, text: string) {
  if (key === undefined) return undefined;
  const message = await tx
    .selectFrom("messages")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("sender", "=", from)
    .where("idempotency_key", "=", key)
    .executeTakeFirst();
  if (message && message.text !== storable(text)) {
    throw new Refusal(
      "conflict",
      `The idempotency_key ${quote(key)} was already used for another text (${message.id}).`,
    );
  }
  return message;
}

/** Mail that a waiting tool call has returned need not wake its member, or be handed over again. */
export async function markInline({ tx, team }: Scope, member: string, message: Message): Promise<void> {
  await tx
    .updateTable("deliveries")
    .set({ mode: "inline" })
    .where("team_id", "=", team.id)
    .where("seq", "=", message.seq)
    .where("member", "=", member)
    .execute();
}
