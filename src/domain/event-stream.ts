import { setImmediate } from "node:timers/promises";
import type { Actor } from "../core/actor.ts";
import { iso } from "../core/clock.ts";
import { eventsAfter, type Happening } from "../store/events.ts";
import { reading, type Services, withTeam } from "./kernel/context.ts";
import { teamFor } from "./kernel/team-lookup.ts";
import { messageById } from "./messaging/message-log.ts";
import { viewMessage } from "./messaging/message-view.ts";

export interface StreamedEvent {
  /** Absent on passing detail, such as streamed text, which is not replayed. */
  id?: number;
  type: string;
  teamId: string | null;
  at: string;
  data: Record<string, unknown>;
}

interface Following {
  actor: Actor;
  teamId: string | undefined;
  after: number;
  signal: AbortSignal;
}

/** A reader that falls behind loses passing detail beyond this much. It loses no logged event. */
const KEPT_FLASHES = 500;

const FOR_MEMBERS = /^(message|topic|contract|ask)\.|^member\.(added|retired)$/;

async function present(services: Services, actor: Actor, event: Happening & { id?: number }): Promise<StreamedEvent> {
  const { id, type, teamId, at, data } = event;
  if (!type.startsWith("message.") || !teamId) return { id, type, teamId, at: iso(at), data };
  const host = reading(services);
  const scope = { ...withTeam(host, await teamFor(host, actor, teamId)), actor };
  return { id, type, teamId, at: iso(at), data: await viewMessage(scope, await messageById(scope, String(data.id))) };
}

/** Follows the event log by cursor, at the reader's own pace, giving only what the reader may see. */
export async function* followEvents(services: Services, following: Following): AsyncGenerator<StreamedEvent> {
  const { actor, teamId = actor.teamId, signal } = following;
  const isVisible = (event: Happening) =>
    (teamId === undefined || event.teamId === teamId) && (actor.role !== "member" || FOR_MEMBERS.test(event.type));

  let cursor = following.after;
  let behind = true;
  let stir = () => {};
  const flashes: Happening[] = [];
  const stopListening = services.store.events.listen((event) => {
    if (!isVisible(event)) return;
    if (event.id !== undefined) behind = true;
    else if (flashes.length < KEPT_FLASHES) flashes.push(event);
    stir();
  });
  const onAbort = () => stir();
  signal.addEventListener("abort", onAbort);

  try {
    while (!signal.aborted) {
      if (flashes.length > 0) {
        for (const flash of flashes.splice(0)) yield await present(services, actor, flash);
      } else if (!behind) {
        await new Promise<void>((resolve) => {
          stir = resolve;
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
