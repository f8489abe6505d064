import { setImmediate } from "node:timers/promises";
import { CompiledQuery } from "kysely";
import { StoreFailure } from "../../core/errors.ts";
import { type Change, runChange, type Work } from "../transaction.ts";
import { pack } from "../columns.ts";
import type { DomainEvent, LoggedEvent } from "../events.ts";
import { type EventFeed, lastEventId, numbered } from "../events.ts";
import { insertRows } from "../prepared.ts";
import type { Database } from "../tables.ts";

const LARGEST_GROUP = 64;

const [SAVE, UNDO, RELEASE] = ["savepoint change", "rollback to change", "release change"].map((sql) =>
  CompiledQuery.raw(sql),
) as [CompiledQuery, CompiledQuery, CompiledQuery];

interface Waiting {
  work: Work<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

async function logEvents(tx: Database, emitted: DomainEvent[]): Promise<LoggedEvent[]> {
  if (emitted.length === 0) return [];
  const events = numbered(emitted, await lastEventId(tx));
  const rows = events.map(({ id, teamId, type, data, at }) => ({ id, team_id: teamId, type, data: pack(data), at }));
  await insertRows(tx, "events", rows);
  return events;
}

/**
 * SQLite has one writer, and most of a commit is the wait for the disk. So changes that arrive together run one after
 * another and share a commit. Each can fail alone, and none is answered before the commit.
 */
export function groupCommit(db: Database, events: EventFeed): Change {
  const queue: Waiting[] = [];
  let isDraining = false;

  async function commit(group: Waiting[]): Promise<void> {
    const answers: (() => void)[] = [];
    const isShared = group.length > 1;
    const logged = await db.transaction().execute(async (tx) => {
      const announced: DomainEvent[][] = [];
      for (const { work, resolve, reject } of group) {
        if (isShared) await tx.executeQuery(SAVE);
        try {
          const { result, emitted } = await runChange(tx, work);
          announced.push(emitted);
          answers.push(() => resolve(result));
        } catch (error) {
          if (!isShared || error instanceof StoreFailure) throw error;
          await tx.executeQuery(UNDO);
          answers.push(() => reject(error));
        }
        if (isShared) await tx.executeQuery(RELEASE);
      }
      return logEvents(tx, announced.flat());
    });
    events.publish(logged);
    for (const answer of answers) answer();
  }

  async function drain(): Promise<void> {
    isDraining = true;
    while (queue.length > 0) {
      await setImmediate();
      const group = queue.splice(0, LARGEST_GROUP);
      await commit(group).catch((error) => {
        for (const { reject } of group) reject(error);
      });
    }
    isDraining = false;
  }

  return <T>(work: Work<T>) =>
    new Promise<T>((resolve, reject) => {
      queue.push({ work, resolve, reject });
      if (!isDraining) void drain();
    });
}
