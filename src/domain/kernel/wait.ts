import { SECOND } from "../../core/clock.ts";
import { StoreFailure } from "../../core/errors.ts";
import type { Happening } from "../../store/events.ts";
import { inTeam, type Scope, type Services } from "./context.ts";

interface Waiting<T> {
  /** Which of the team's events are worth another look. */
  on(event: Happening): boolean;
  /** When to look again even if nothing has happened. */
  until?: number;
  /** The result, or undefined to go on waiting. */
  check(scope: Scope): Promise<T | undefined>;
  /** Runs if the caller goes away first. */
  abandon?(scope: Scope): Promise<unknown>;
}

/** What a rule returns when its result is not there yet. No transaction stays open while it waits, and it outlasts a restart of the database. */
export class Wait<T> {
  constructor(private readonly waiting: Waiting<T>) {}

  async finish(services: Services, teamId: string, signal?: AbortSignal): Promise<T> {
    const { on, until, check, abandon } = this.waiting;
    let stir = () => {};
    const onStir = () => stir();
    const stopListening = services.store.events.listen((event) => {
      if (event.teamId === teamId && on(event)) stir();
    });
    const cancelTimer = until === undefined ? undefined : services.clock.at(until, onStir);
    signal?.addEventListener("abort", onStir);
    try {
      while (true) {
        // Made before the look, so that nothing can happen unnoticed between looking and sleeping.
        const stirred = new Promise<void>((resolve) => {
          stir = resolve;
        });
        if (signal?.aborted) break;
        const result = await inTeam(services, teamId, check).catch((error) => {
          if (!(error instanceof StoreFailure)) throw error;
          setTimeout(onStir, SECOND).unref();
          return undefined;
        });
        if (result !== undefined) return result;
        await stirred;
      }
      if (abandon) await inTeam(services, teamId, abandon);
      throw signal?.reason;
    } finally {
      stopListening();
      cancelTimer?.();
      signal?.removeEventListener("abort", onStir);
    }
  }
}
