import { OPERATOR } from "../../../core/actor.ts";
import { frame } from "../../../core/frame.ts";
import { clip, listOf } from "../../../core/text.ts";
import type { Mail } from "../../../domain/messaging/mail.ts";
import type { ClosingRoute } from "../../../domain/messaging/wake-rules.ts";
import type { Handover } from "../../../domain/turns/mail-handover.ts";
import type { Row } from "../../../store/tables.ts";

export const mailForPrompt = ({ id, sender, recipient, kind, topic, reply_to, text }: Mail) => ({
  id,
  from: sender,
  to: recipient ?? "everyone",
  kind,
  topic,
  replyTo: reply_to ?? undefined,
  text,
});

export function closingLine({ to, wakes, answers }: ClosingRoute): string {
  if (answers)
    return `Your closing text will answer ${to}'s question ${answers}. It may be empty, which leaves the question open.`;
  return `Your closing text will reach ${to ?? "the team"} and wake ${wakes.length > 0 ? listOf(wakes) : "nobody"}. It may be empty.`;
}

const SHORTEST_EXCERPT = 100;

/** Frames letters in `room` bytes. The longest are cut first, and if that is not enough only their ids are given. */
function framedToFit(letters: { id: string; text: string }[], room: number): string {
  const fits = (text: string) => Buffer.byteLength(text) <= room;
  const whole = frame("mail", letters);
  if (fits(whole)) return whole;
  for (let length = room; length >= SHORTEST_EXCERPT; length = Math.floor(length * 0.8)) {
    const cut = letters.map((it) =>
      it.text.length > length ? { ...it, text: clip(it.text, length), readOnFrom: length - 2 } : it,
    );
    const framed = frame("mail", cut);
    if (fits(framed)) return `${framed}\nA message with readOnFrom is cut. Read the rest with message_read.`;
  }
  const ids = letters.map(({ id }) => id);
  return `${frame("mail-ids", ids)}\nThese messages are too many to show. Read each with message_read.`;
}

export const mailPrompt = ({ mail, closing }: Handover, room = Infinity) =>
  `New mail:\n${framedToFit(mail.map(mailForPrompt), room)}\n${closingLine(closing)}`;

export function directPrompt({ id, text }: Row<"prompts">, room = Infinity): string {
  const spoken = { id, from: OPERATOR, text };
  return `The operator is speaking to you alone:\n${framedToFit([spoken], room)}\nYour closing text will reach only the operator, and is not posted to the thread.`;
}
