import { setImmediate } from "node:timers/promises";
import type { z } from "zod";
import type { Actor } from "../core/actor.ts";
import { iso } from "../core/clock.ts";
import type { DomainEvent, MessageEventType, StreamedPayloads, Typed } from "../core/events.ts";
import { eventsAfter } from "../store/events.ts";
import { readOnlyContext, type Services, withTeam } from "./kernel/context.ts";
import { teamFor } from "./kernel/team-lookup.ts";
import { messageById } from "./messaging/message-log.ts";
import { type messageView, viewMessage } from "./messaging/message-view.ts";

export type StreamedEvent = Typed<StreamedPayloads<z.output<typeof messageView>>> & {
  /** Absent on an ephemeral event, such as streamed text, which is not replayed. */
  id?: number;
  teamId: string | null;
  at: string;
};

interface Following {
  actor: Actor;
  teamId: string | undefined;
  after: number;
  signal: AbortSignal;
}

/** A reader that falls behind loses ephemeral events beyond this much. It loses no logged event. */
const KEPT_EPHEMERAL = 500;

const FOR_MEMBERS = /^(message|topic|contract|ask)\.|^member\.(added|retired)$/;

const isAboutMessage = (event: DomainEvent): event is DomainEvent<MessageEventType> =>
  event.type.startsWith("message.");

async function present(services: Services, actor: Actor, event: DomainEvent): Promise<StreamedEvent> {
  const at = iso(event.at);
  if (!isAboutMessage(event)) return { ...event, at };
  const host = readOnlyContext(services);
  const context = withTeam(host, await teamFor(host, actor, event.teamId ?? undefined));
  return { ...event, at, data: await viewMessage({ ...context, actor }, await messageById(context, event.data.id)) };
}

/** Follows the event log by cursor, at the reader's own pace, giving only what the reader may see. */
export async function* followEvents(services: Services, following: Following): AsyncGenerator<StreamedEvent> {
  const { actor, teamId = actor.teamId, signal } = following;
  const isVisible = (event: DomainEvent) =>
    (teamId === undefined || event.teamId === teamId) && (actor.role !== "member" || FOR_MEMBERS.test(event.type));

  let cursor = following.after;
  let behind = true;
  let wakeUp = () => {};
  const ephemeral: DomainEvent[] = [];
  const stopListening = services.store.events.listen((event) => {
    if (!isVisible(event)) return;
    if (event.id !== undefined) behind = true;
    else if (ephemeral.length < KEPT_EPHEMERAL) ephemeral.push(event);
    wakeUp();
  });
  const onAbort = () => wakeUp();
  signal.addEventListener("abort", onAbort);

  try {
    while (!signal.aborted) {
      if (ephemeral.length > 0) {
        for (const event of ephemeral.splice(0)) yield await present(services, actor, event);
      } else if (!behind) {
        await new Promise<void>((resolve) => {
          wakeUp = resolve;
        });
      }
      if (!behind || signal.aborted) continue;
      behind = false;
      const events = await eventsAfter(services.store.db, cursor);
      for (const event of events) {
        cursor = event.id;
        if (isVisible(event)) yield await present(services, actor, event);
      }
      if (events.length > 0) behind = true;
      // SQLite answers without yielding, so a long replay would otherwise keep everybody else out.
      await setImmediate();
    }
  } finally {
    stopListening();
    signal.removeEventListener("abort", onAbort);
  }
}
