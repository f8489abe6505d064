import { MINUTE, SECOND } from "../../core/clock.ts";
import type { ChannelName } from "../../core/vocabulary.ts";
import type { Row } from "../../store/tables.ts";
import type { HostContext } from "../kernel/context.ts";

// A channel's notifications go out in order, so one that fails holds up those behind it until it is sent or refused for good.

export type Notification = Row<"outbox">;

export const backoff = (failures: number) => Math.min(SECOND * 2 ** failures, 5 * MINUTE);

export const unsentOn = ({ tx }: HostContext, channel: ChannelName) =>
  tx.selectFrom("outbox").where("channel", "=", channel).where("due_at", "is not", null);

export const nextUnsent = (context: HostContext, channel: ChannelName) =>
  unsentOn(context, channel).selectAll().orderBy("id").limit(1).executeTakeFirst();

async function update({ tx, emit }: HostContext, { id, channel }: Notification, change: Partial<Notification>) {
  await tx.updateTable("outbox").set(change).where("id", "=", id).execute();
  emit(`${channel}.updated`, {});
}

/** `reference` is the channel's own id for the message, by which a reply to it is recognised. */
export const recordSent = (context: HostContext, notification: Notification, reference: string) =>
  update(context, notification, { reference, due_at: null, text: "" });

/** The channel will never take this one, so it is given up and those behind it go on. */
export const recordRefusal = (context: HostContext, notification: Notification) =>
  update(context, notification, { due_at: null, text: "" });

/** `retryAfter` is how long the channel has asked to be left alone, if it has. */
export const recordFailure = (context: HostContext, notification: Notification, retryAfter: number | undefined) =>
  update(context, notification, {
    due_at: context.now + (retryAfter || backoff(notification.tries)),
    tries: notification.tries + 1,
  });

/** Forgets a channel's notifications, or only those that are for some other address than `except`. */
export const clearOutbox = ({ tx }: HostContext, channel: ChannelName, except = "") =>
  tx.deleteFrom("outbox").where("channel", "=", channel).where("address", "!=", except).execute();

/** The item of the inbox that a sent notification was about. */
export const approvalBehind = ({ tx }: HostContext, channel: ChannelName, address: string, reference: string) =>
  tx
    .selectFrom("outbox")
    .innerJoin("approvals", "approvals.id", "approval_id")
    .selectAll("approvals")
    .where("channel", "=", channel)
    .where("address", "=", address)
    .where("reference", "=", reference)
    .executeTakeFirst();
