import ms from "ms";
import { clip, quote } from "../../core/text.ts";
import { prepared } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import { park, withdraw } from "../approvals/inbox.ts";
import type { Scope } from "../kernel/context.ts";
import { send } from "./member-post.ts";
import { type Message, messageById, notify } from "./message-log.ts";

export type Ask = Row<"asks">;

export const askSubject = (id: string) => `ask:${id}`;

const teamAsks = prepared((db, teamId: string) =>
  db.selectFrom("asks").selectAll().where("team_id", "=", teamId).where("status", "=", "open").orderBy("id"),
);

export const openAsks = ({ tx, team }: Scope) => teamAsks(tx, team.id);

export const findAsk = ({ tx }: Scope, id: string) =>
  tx.selectFrom("asks").selectAll().where("id", "=", id).executeTakeFirst();

export async function updateAsk(scope: Scope, id: string, change: Partial<Ask>): Promise<void> {
  await scope.tx.updateTable("asks").set(change).where("id", "=", id).execute();
  scope.announce("ask.updated", { id });
}

/** Does nothing unless the message is a delivered reply to an ask that is still open. */
export async function settleAsk(scope: Scope, answer: Message): Promise<void> {
  const ask = answer.reply_to && answer.hold === null ? await findAsk(scope, answer.reply_to) : undefined;
  if (ask?.status !== "open") return;
  await updateAsk(scope, ask.id, { status: "answered", answer_id: answer.id, waiting: 0 });
  await withdraw(scope, askSubject(ask.id));
}

export async function answerAsk(
  scope: Scope,
  ask: Ask,
  text: string,
  more: { chain?: number; idempotencyKey?: string } = {},
) {
  const address = { from: ask.target, to: ask.asker, wakes: null };
  const draft = { ...address, ...more, kind: "answer", topic: ask.topic, text, replyTo: ask.id } as const;
  const { message } = await send(scope, draft, { alwaysStored: true });
  await settleAsk(scope, message);
  return message;
}

export async function cancelAsks(scope: Scope, which: (ask: Ask) => boolean, reason: string): Promise<void> {
  const { tx, team } = scope;
  const live = tx.selectFrom("asks").selectAll().where("team_id", "=", team.id).where("status", "in", ["open", "held"]);
  for (const ask of (await live.orderBy("id").execute()).filter(which)) {
    await updateAsk(scope, ask.id, { status: "cancelled", cancel_reason: reason, waiting: 0 });
    await withdraw(scope, askSubject(ask.id));
    await notify(scope, {
      kind: "escalation",
      topic: ask.topic,
      replyTo: ask.id,
      text: `The question from ${ask.asker} to ${ask.target} was cancelled: ${reason}.`,
      // An asker that has moved on is counting on the answer to wake it.
      wakes: ask.waiting ? [] : [ask.asker],
    });
  }
}

/** The asker goes on and the operator is asked. The topic stays open, and so does the question. */
export async function timeOut(scope: Scope, ask: Ask): Promise<void> {
  const { id, asker, target, topic } = ask;
  const { text } = await messageById(scope, id);
  const silence = `${target} has not answered ${asker} in ${ms(scope.team.ask_timeout, { long: true })}`;
  await updateAsk(scope, id, { deadline: null, waiting: 0 });
  await withdraw(scope, askSubject(id));
  await notify(scope, { kind: "escalation", topic, replyTo: id, text: `${silence}. The operator has been asked.` });
  await park(scope, {
    kind: "escalation",
    subject: askSubject(id),
    member: asker,
    topic,
    summary: `${silence}, on ${quote(topic)}: ${clip(text, 300)}`,
    detail: { about: "ask", messageId: id, text },
  });
}
