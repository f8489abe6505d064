import { withTimeout } from "../../core/clock.ts";
import type { ChannelName } from "../../core/vocabulary.ts";
import {
  type Notification,
  nextUnsent,
  recordFailure,
  recordRefusal,
  recordSent,
} from "../../domain/channels/notifications.ts";
import { hostTransaction, readOnlyContext } from "../../domain/kernel/context.ts";
import type { Runtime } from "../turns/turn.ts";

/** What a surface supplies in order to carry a channel's notifications. */
export interface Transport {
  channel: ChannelName;
  /** Returns the channel's own id for the message. */
  send(notification: Notification, signal: AbortSignal): Promise<string>;
  /** How long an error asks to wait, if it does. */
  retryAfter(error: unknown): number | undefined;
  /** Whether an error is about this very message, so that sending it again cannot help. */
  isRefusal(error: unknown): boolean;
  /** Is told of each try, with its error if it failed. */
  report(error?: unknown): Promise<void>;
}

/** Sends the channel's oldest unsent notification if it is due. Returns when to look again. */
export async function sendNext(
  runtime: Runtime,
  transport: Transport,
  stopping: AbortSignal,
): Promise<number | undefined> {
  const next = await nextUnsent(readOnlyContext(runtime), transport.channel);
  if (!next || (next.due_at ?? 0) > runtime.clock.now()) return next?.due_at ?? undefined;
  try {
    // Past a lease, another host could take this job for a dead one's.
    const inTime = withTimeout(stopping, Math.ceil(runtime.settings.lease * 0.75));
    const reference = await transport.send(next, inTime);
    await hostTransaction(runtime, (context) => recordSent(context, next, reference));
    await transport.report();
  } catch (error) {
    if (!stopping.aborted)
      await hostTransaction(runtime, (context) =>
        transport.isRefusal(error)
          ? recordRefusal(context, next)
          : recordFailure(context, next, transport.retryAfter(error)),
      );
    await transport.report(error);
  }
  return undefined;
}
