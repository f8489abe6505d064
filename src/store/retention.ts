import { setImmediate } from "node:timers/promises";
import { lastEventId } from "./events.ts";
import type { Database } from "./tables.ts";

const BATCH = 1000;

/** Deletes the events, commands' outputs and journals of ended turns from before a time. All are in order, so only their heads are read. */
export async function prune(db: Database, before: number): Promise<void> {
  const deletions = [
    db
      .deleteFrom("events")
      .where("id", "in", db.selectFrom("events").select("id").orderBy("id").limit(BATCH))
      .where("at", "<", before)
      // The next event is numbered from the last.
      .where("id", "<", await lastEventId(db)),
    db
      .deleteFrom("outputs")
      .where("id", "in", db.selectFrom("outputs").select("id").orderBy("id").limit(10))
      .where("at", "<", before),
    db
      .deleteFrom("steps")
      .where("id", "in", db.selectFrom("steps").select("id").orderBy("id").limit(BATCH))
      .where(({ exists, selectFrom }) =>
        exists(selectFrom("turns").select("id").whereRef("turns.id", "=", "turn_id").where("ended_at", "<", before)),
      ),
  ];
  for (const deletion of deletions) {
    while ((await deletion.executeTakeFirstOrThrow()).numDeletedRows > 0) await setImmediate();
  }
}
