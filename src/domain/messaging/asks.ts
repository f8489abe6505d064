import ms from "ms";
import { clip, quote } from "../../core/text.ts";
import { oftenEmpty } from "../../store/census.ts";
import type { Row } from "../../store/tables.ts";
import { addToInbox, withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { wake } from "./breaker.ts";
import { postAsMember } from "./member-post.ts";
import { type Message, messageById, notify } from "./message-log.ts";

export type Ask = Row<"asks">;

export const askSubject = (id: string) => `ask:${id}`;

const teamAsks = oftenEmpty((db, teamId: string) =>
  db.selectFrom("asks").selectAll().where("team_id", "=", teamId).where("status", "=", "open").orderBy("id"),
);

export const openAsks = ({ tx, team }: TeamContext) => teamAsks(tx, team.id);

export const findAsk = ({ tx }: TeamContext, id: string) =>
  tx.selectFrom("asks").selectAll().where("id", "=", id).executeTakeFirst();

export async function updateAsk(context: TeamContext, id: string, change: Partial<Ask>): Promise<void> {
  await context.tx.updateTable("asks").set(change).where("id", "=", id).execute();
  context.emit("ask.updated", { id });
}

/** Does nothing unless the message is a delivered reply to an ask that is still open. */
export async function settleAsk(context: TeamContext, answer: Message): Promise<void> {
  const ask = answer.reply_to && answer.hold === null ? await findAsk(context, answer.reply_to) : undefined;
  if (ask?.status !== "open") return;
  await updateAsk(context, ask.id, { status: "answered", answer_id: answer.id, waiting: 0 });
  await withdrawApproval(context, askSubject(ask.id));
}

export async function answerAsk(
  context: TeamContext,
  ask: Ask,
  text: string,
  more: { chain?: number; idempotencyKey?: string } = {},
) {
  const address = { from: ask.target, to: ask.asker, wakes: null };
  const draft = { ...address, ...more, kind: "answer", topic: ask.topic, text, replyTo: ask.id } as const;
  const { message } = await postAsMember(context, draft, { alwaysStored: true });
  await settleAsk(context, message);
  return message;
}

export async function cancelAsks(context: TeamContext, which: (ask: Ask) => boolean, reason: string): Promise<void> {
  const { tx, team } = context;
  const live = tx.selectFrom("asks").selectAll().where("team_id", "=", team.id).where("status", "in", ["open", "held"]);
  for (const ask of (await live.orderBy("id").execute()).filter(which)) {
    await updateAsk(context, ask.id, { status: "cancelled", cancel_reason: reason, waiting: 0 });
    await withdrawApproval(context, askSubject(ask.id));
    const text = `The question from ${ask.asker} to ${ask.target} was cancelled: ${reason}.`;
    const notice = { to: null, kind: "escalation", topic: ask.topic, replyTo: ask.id, text } as const;
    // An asker that has moved on is counting on the answer to wake it. Only the operator cancels such an ask.
    await (ask.waiting ? notify(context, notice) : wake(context, ask.asker, "operator", notice));
  }
}

/** The asker goes on and the operator is asked. The topic stays open, and so does the question. */
export async function timeOut(context: TeamContext, ask: Ask): Promise<void> {
  const { id, asker, target, topic } = ask;
  const { text } = await messageById(context, id);
  const silence = `${target} has not answered ${asker} in ${ms(context.team.ask_timeout, { long: true })}`;
  await updateAsk(context, id, { deadline: null, waiting: 0 });
  await withdrawApproval(context, askSubject(id));
  await notify(context, { kind: "escalation", topic, replyTo: id, text: `${silence}. The operator has been asked.` });
  await addToInbox(context, {
    kind: "escalation",
    subject: askSubject(id),
    member: asker,
    topic,
    summary: `${silence}, on ${quote(topic)}: ${clip(text, 300)}`,
    detail: { about: "ask", messageId: id, text },
  });
}
