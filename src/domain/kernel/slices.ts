import type { TeamContext } from "./context.ts";

/** About how long one slice may hold the store, in milliseconds. */
const SLICE_MS = 50;

/** Runs one slice in a transaction of its own. */
export type SliceRunner = (slice: (context: TeamContext) => Promise<void>) => Promise<unknown>;

/**
 * Works through a long list in short transactions, so that everybody else's work goes on between them. A crash can
 * leave the list part done, so the work must be safe to repeat.
 */
export async function inSlices<Item>(
  transaction: SliceRunner,
  items: readonly Item[],
  work: (context: TeamContext, item: Item) => Promise<unknown>,
): Promise<void> {
  for (let next = 0; next < items.length; ) {
    await transaction(async (context) => {
      const until = performance.now() + SLICE_MS;
      do await work(context, items[next++] as Item);
      while (next < items.length && performance.now() < until);
    });
  }
}
