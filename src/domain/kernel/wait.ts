import { SECOND } from "../../core/clock.ts";
import { StoreFailure } from "../../core/errors.ts";
import type { DomainEvent } from "../../core/events.ts";
import { type Services, type TeamContext, teamTransaction } from "./context.ts";

interface Waiting<T> {
  /** Which of the team's events are worth another look. */
  on(event: DomainEvent): boolean;
  /** When to look again even if nothing has happened. */
  until?: number;
  /** The result, or undefined to go on waiting. */
  check(context: TeamContext): Promise<T | undefined>;
  /** Runs if the caller goes away first. */
  abandon?(context: TeamContext): Promise<unknown>;
}

/** What a rule returns when its result is not there yet. No transaction stays open while it waits, and it outlasts a restart of the database. */
export class Wait<T> {
  constructor(private readonly waiting: Waiting<T>) {}

  async finish(services: Services, teamId: string, signal?: AbortSignal): Promise<T> {
    const { on, until, check, abandon } = this.waiting;
    let wakeUp = () => {};
    const onChange = () => wakeUp();
    const stopListening = services.store.events.listen((event) => {
      if (event.teamId === teamId && on(event)) wakeUp();
    });
    const cancelTimer = until === undefined ? undefined : services.clock.at(until, onChange);
    signal?.addEventListener("abort", onChange);
    try {
      while (true) {
        // Made before the look, so that nothing can happen unnoticed between looking and sleeping.
        const woken = new Promise<void>((resolve) => {
          wakeUp = resolve;
        });
        if (signal?.aborted) break;
        const result = await teamTransaction(services, teamId, check).catch((error) => {
          if (!(error instanceof StoreFailure)) throw error;
          setTimeout(onChange, SECOND).unref();
          return undefined;
        });
        if (result !== undefined) return result;
        await woken;
      }
      if (abandon) await teamTransaction(services, teamId, abandon);
      throw signal?.reason;
    } finally {
      stopListening();
      cancelTimer?.();
      signal?.removeEventListener("abort", onChange);
    }
  }
}
