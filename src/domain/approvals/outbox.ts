import { newId } from "../../core/id.ts";
import { clip, storable } from "../../core/text.ts";
import type { ApprovalKind } from "../../core/vocabulary.ts";
import { type ChannelName, channelNames, DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { Row } from "../../store/tables.ts";
import type { HostContext, TeamContext } from "../kernel/context.ts";

// What the operator is to be told outside Troupe. A row is written in the change that causes it, and is sent afterwards.

interface Channel {
  /** The most characters in one message. */
  length: number;
  /** Where the operator is on it. Undefined while it is not set up. */
  address(context: HostContext): Promise<string | undefined>;
}

const channels: Record<ChannelName, Channel> = {
  telegram: {
    length: 4096,
    address: async ({ tx }) =>
      (await tx.selectFrom("telegram").select("chat_id").executeTakeFirst())?.chat_id?.toString(),
  },
};

/** Does nothing while the channel is not set up. */
export async function queueNotification(
  context: HostContext,
  channel: ChannelName,
  text: string,
  approval_id?: string,
) {
  const address = await channels[channel].address(context);
  if (address === undefined) return;
  const kept = clip(storable(text), channels[channel].length);
  const row = { id: newId("out"), channel, address, text: kept, approval_id, due_at: context.now, tries: 0 };
  await context.tx.insertInto("outbox").values(row).execute();
  context.emit(`${channel}.updated`, {});
}

const POSTS = "Reply to this message to post to that topic.";
const IN_THE_INBOX = "Decide it in the web app, or with: troupe approvals";

const footings: Record<ApprovalKind, string> = {
  escalation: POSTS,
  stalled: POSTS,
  review: "Reply to this message to request changes. Land it in the web app, or with: troupe graph land",
  action: IN_THE_INBOX,
  held: IN_THE_INBOX,
  budget: IN_THE_INBOX,
};

/** What the screen has held is not pushed, only that it was. */
export async function queuePush(
  context: TeamContext,
  { id, kind, topic, summary, detail }: Row<"approvals">,
): Promise<void> {
  const about = unpack(detail);
  const heading = `${context.team.name} #${topic ?? DEFAULT_TOPIC}\n${summary}`;
  const footing = footings[kind];
  for (const channel of channelNames) {
    const room = channels[channel].length - heading.length - footing.length - 4;
    const body =
      kind !== "held" && "text" in about && about.text && !summary.endsWith(about.text) ? [clip(about.text, room)] : [];
    await queueNotification(context, channel, [heading, ...body, footing].join("\n\n"), id);
  }
}
