import { systemClock } from "../../core/clock.ts";
import { type Environment, ownerToken } from "../../core/home.ts";
import { readSettings } from "../../core/settings.ts";
import { authenticate } from "../../domain/access/tokens.ts";
import { followEvents } from "../../domain/event-stream.ts";
import { invoke } from "../../domain/invoke.ts";
import { readOnlyContext } from "../../domain/kernel/context.ts";
import { teamFor } from "../../domain/kernel/team-lookup.ts";
import { lastEventId } from "../../store/events.ts";
import { openStore } from "../../store/store.ts";
import type { Link } from "./link.ts";

/** Runs operations in this process, for when no host is up. It starts no turns. */
export async function storeLink(env: Environment): Promise<Link & { close(): Promise<void> }> {
  const settings = readSettings(env);
  const store = await openStore({ ...settings, asHost: false, onError: () => {} });
  const services = { store, settings, clock: systemClock };
  const caller = () => authenticate(store.db, ownerToken(env), ownerToken(env));
  return {
    send: async (name, input, { signal, viaModel } = {}) =>
      invoke(services, { actor: { ...(await caller()), viaModel }, signal }, name, input),

    async *follow({ team, position, onOpen, signal }) {
      const actor = await caller();
      const { id: teamId } = await teamFor(readOnlyContext(services), actor, team);
      position.after ??= await lastEventId(store.db);
      await onOpen();
      for await (const event of followEvents(services, { actor, teamId, after: position.after, signal })) {
        position.after = event.id ?? position.after;
        yield event;
      }
    },

    close: () => store.close(),
  };
}
