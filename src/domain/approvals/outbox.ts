import { newId } from "../../core/id.ts";
import { clip, storable } from "../../core/text.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { Row } from "../../store/tables.ts";
import { telegramOf } from "../channels/telegram/binding.ts";
import type { HostContext, TeamContext } from "../kernel/context.ts";

/** Telegram's limit for one message. */
const MESSAGE_LENGTH = 4096;

/** Does nothing while no chat is bound. */
export async function tellChat(context: HostContext, text: string, approval_id: string | null = null): Promise<void> {
  const { chat_id } = await telegramOf(context);
  if (chat_id === null) return;
  await context.tx
    .insertInto("telegram_outbox")
    .values({
      id: newId("out"),
      chat_id,
      text: clip(storable(text), MESSAGE_LENGTH),
      approval_id,
      due_at: context.now,
      tries: 0,
    })
    .execute();
  context.emit("telegram.updated", {});
}

export function pushEscalation(context: TeamContext, { id, topic, summary, detail }: Row<"approvals">): Promise<void> {
  const about = unpack(detail);
  const heading = `${context.team.name} #${topic ?? DEFAULT_TOPIC}\n${summary}`;
  const footing = "Reply to this message to post to that topic.";
  const room = MESSAGE_LENGTH - heading.length - footing.length - 4;
  const body = "text" in about && !summary.endsWith(about.text) ? [clip(about.text, room)] : [];
  return tellChat(context, [heading, ...body, footing].join("\n\n"), id);
}
