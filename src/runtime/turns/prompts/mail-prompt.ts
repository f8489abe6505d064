import { HOST, OPERATOR } from "../../../core/actor.ts";
import { minuteInUtc } from "../../../core/clock.ts";
import { frame, inFrame, textFrame } from "../../../core/frame.ts";
import { clip, listOf } from "../../../core/text.ts";
import type { Mail } from "../../../domain/messaging/mail.ts";
import type { ClosingRoute } from "../../../domain/messaging/wake-rules.ts";
import type { Handover } from "../../../domain/turns/mail-handover.ts";
import type { TurnInput } from "../../../domain/turns/turn-start.ts";
import { unpack } from "../../../store/columns.ts";
import type { Row } from "../../../store/tables.ts";

export const mailForPrompt = ({
  id,
  sender,
  recipient,
  kind,
  topic,
  reply_to,
  created_at,
  attachments,
  text,
}: Mail) => ({
  id,
  from: sender,
  to: recipient ?? "everyone",
  kind,
  topic,
  at: minuteInUtc(created_at),
  replyTo: reply_to ?? undefined,
  attachments: attachments ? unpack(attachments) : undefined,
  text,
});

interface Letter {
  id: string;
  from: string;
  text: string;
}

/** The host's briefs hold diffs and logs, and so do the operator's posts. A teammate's words stay escaped. */
const isPlainText = ({ from, text }: Letter) => (from === HOST || from === OPERATOR) && text.includes("\n");

/** In their order. A letter in plain text has a frame of its own, whose first line is its heading. */
function framed(letters: Letter[]): string {
  const runs: Letter[][] = [];
  for (const letter of letters) {
    const last = runs.at(-1);
    if (last?.[0] && !isPlainText(last[0]) && !isPlainText(letter)) last.push(letter);
    else runs.push([letter]);
  }
  return runs
    .map((run) => {
      const [first] = run;
      if (!first || !isPlainText(first)) return frame("mail", run);
      const { text, ...heading } = first;
      return textFrame("mail", `${inFrame(heading)}\n${text}`);
    })
    .join("\n");
}

export function closingLine({ to, wakes, answers }: ClosingRoute): string {
  if (answers)
    return `Your closing text will answer ${to}'s question ${answers}. It may be empty, which leaves the question open.`;
  return `Your closing text will reach ${to ?? "the team"} and wake ${wakes.length > 0 ? listOf(wakes) : "nobody"}.`;
}

const SHORTEST_EXCERPT = 100;

/** Frames letters in `room` bytes. The longest are cut first, and if that is not enough only their ids are given. */
function framedToFit(letters: Letter[], room: number): string {
  const fits = (text: string) => Buffer.byteLength(text) <= room;
  const whole = framed(letters);
  if (fits(whole)) return whole;
  for (let length = room; length >= SHORTEST_EXCERPT; length = Math.floor(length * 0.8)) {
    const cut = letters.map((it) =>
      it.text.length > length ? { ...it, text: clip(it.text, length), readOnFrom: length - 2 } : it,
    );
    const shorter = framed(cut);
    if (fits(shorter)) return `${shorter}\nA message with readOnFrom is cut. Read the rest with message_read.`;
  }
  const ids = letters.map(({ id }) => id);
  return `${frame("mail-ids", ids)}\nThese messages are too many to show. Read each with message_read.`;
}

/** A task ends with a hand-in, so a closing text is worth a word only if somebody is waiting for it. */
export const mailPrompt = (
  { mail, closing, attemptContext }: Handover & Partial<Pick<TurnInput, "attemptContext">>,
  room = Infinity,
) =>
  [
    "New mail:",
    framedToFit(mail.map(mailForPrompt), room),
    ...(mail.some(({ attachments }) => attachments) ? ["Read an attachment with read_attachment."] : []),
    ...(attemptContext && !closing.answers && closing.wakes.length === 0 ? [] : [closingLine(closing)]),
  ].join("\n");

export function directPrompt({ id, text }: Row<"prompts">, room = Infinity): string {
  const spoken = { id, from: OPERATOR, text };
  return `The operator is speaking to you alone:\n${framedToFit([spoken], room)}\nYour closing text will reach only the operator, and is not posted to the thread.`;
}
