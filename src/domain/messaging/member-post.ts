import { OPERATOR } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { checkSize } from "../../core/limits.ts";
import { clip, nameKey, quote, storable } from "../../core/text.ts";
import { addToInbox } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { isTripped, tripBreaker } from "./breaker.ts";
import { escalateTopic } from "./exchange-limits.ts";
import { detectInjection } from "./injection-screen.ts";
import { appendMessage, deliveriesFor, type Message, type MessageDraft, notify } from "./message-log.ts";
import { topicNamed } from "./topics.ts";
import { applyExchangeLimits, type ExchangeVerdict } from "./wake-rules.ts";

export interface Sent {
  message: Message;
  outcome: "held" | Exclude<ExchangeVerdict["is"], "refused">;
}

interface Sending {
  alwaysStored?: boolean;
  /** Text that travels with the message though it is not in it, such as a long contract. It is screened too. */
  enclosure?: string;
}

/** The way onto the bus for everything that a member says: size limit, loop guards, then the screen. */
export async function postAsMember(
  context: TeamContext,
  draft: MessageDraft,
  { alwaysStored = false, enclosure }: Sending = {},
): Promise<Sent> {
  const { team } = context;
  checkSize(context.settings.limits, "message", "The message", draft.text);
  const [topic, deliveries, tripped] = await Promise.all([
    topicNamed(context, draft.topic),
    deliveriesFor(context, draft),
    isTripped(context),
  ]);
  const ruling = applyExchangeLimits(
    {
      escalated: topic.status === "escalated",
      topicExchanges: topic.exchanges,
      topicBudget: team.topic_budget,
      tripped,
      teamExchanges: team.exchanges,
      breaker: team.breaker,
    },
    { wakesSomebody: deliveries.some((delivery) => delivery.wakes), alwaysStored },
  );
  if (ruling.is === "refused") {
    const stopped = ruling.by === "topic" ? `The topic ${quote(topic.name)} is escalated` : `${team.name} is parked`;
    throw new Refusal("conflict", `${stopped} until the operator answers. Stop, and do not move the talk elsewhere.`);
  }
  // Every member is shown the names of topics, held or not, so there is no holding one.
  if (topic.last_seq === 0 && detectInjection(topic.name))
    throw new Refusal("invalid", "topic: must be a plain label.");

  const suspicion = detectInjection(`${draft.text}\n${enclosure ?? ""}`);
  if (suspicion) return { message: await hold(context, draft, suspicion, enclosure), outcome: "held" };

  const muted = deliveries.map((delivery) => ({ ...delivery, wakes: false }));
  const message = await appendMessage(context, draft, ruling.is === "exchange" ? deliveries : muted, {
    isExchange: ruling.is !== "quiet",
  });
  if (ruling.is === "escalation") await escalateTopic(context, topic, message);
  if (ruling.is === "exchange" && ruling.trips) await tripBreaker(context, topic.name);
  return { message, outcome: ruling.is };
}

async function hold(
  context: TeamContext,
  draft: MessageDraft,
  suspicion: string,
  enclosure: string | undefined,
): Promise<Message> {
  const message = await appendMessage(context, draft, "held");
  const { id, sender, topic, recipient } = message;
  await addToInbox(context, {
    kind: "held",
    subject: `held:${id}`,
    member: sender,
    topic,
    summary: `A message from ${sender} to ${recipient ?? "the team"} was held because it ${suspicion}.`,
    detail: { about: "held", messageId: id, text: enclosure ?? message.text },
  });
  const text = `Your message ${id} is held for the operator, because it ${suspicion}. Nobody else has read it.`;
  await notify(context, { to: sender, topic, text });
  return message;
}

/** The same words from the same member, if they are still held on this topic. A repeat makes no second item. */
export async function heldRepeat(context: TeamContext, { from, to, topic, text }: MessageDraft) {
  if (!detectInjection(text)) return undefined;
  return context.tx
    .selectFrom("messages")
    .selectAll()
    .where("team_id", "=", context.team.id)
    .where("sender", "=", from)
    .where("recipient", to === null ? "is" : "=", to)
    .where("topic", "=", topic)
    .where("hold", "=", "held")
    .where("text", "=", storable(text))
    .executeTakeFirst();
}

/** A member that escalates, or puts a question to the operator, gets a place in the inbox. Repeats share it. */
export async function parkIfForOperator(context: TeamContext, message: Message): Promise<void> {
  const { id, kind, sender, recipient, topic, text, hold } = message;
  if (hold !== null || !(kind === "escalation" || (kind === "question" && recipient === OPERATOR))) return;
  await addToInbox(context, {
    kind: "escalation",
    subject: `question:${digest(JSON.stringify([sender, topic, nameKey(text).replace(/\s+/g, " ")]))}`,
    member: sender,
    topic,
    summary: `${sender} asks you, on ${quote(topic)}: ${clip(text, 300)}`,
    detail: { about: "question", messageId: id, text },
  });
}
