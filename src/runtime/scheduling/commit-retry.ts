import { setTimeout } from "node:timers/promises";
import { StoreFailure } from "../../core/errors.ts";
import { type TeamContext, teamTransaction } from "../../domain/kernel/context.ts";
import type { Runtime } from "../turns/turn.ts";

const RETRY_MS = 1000;

/** A change that gives something back, such as a turn or a lease. Nobody else can, so a store that is down is waited for. */
export async function retryUntilCommitted<T>(
  runtime: Runtime,
  teamId: string,
  stopping: AbortSignal,
  work: (context: TeamContext) => Promise<T>,
): Promise<T> {
  while (true) {
    try {
      return await teamTransaction(runtime, teamId, work);
    } catch (error) {
      if (!(error instanceof StoreFailure)) throw error;
      runtime.log.error({ err: error, teamId }, "could not record that work has ended");
      await setTimeout(RETRY_MS, undefined, { signal: stopping });
    }
  }
}
