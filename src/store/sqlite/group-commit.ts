import { setImmediate } from "node:timers/promises";
import { StoreFailure } from "../../core/errors.ts";
import type { DomainEvent } from "../../core/events.ts";
import { pack } from "../columns.ts";
import type { LoggedEvent } from "../events.ts";
import { type EventFeed, lastEventId, numbered } from "../events.ts";
import { insertRows } from "../prepared.ts";
import type { Database } from "../tables.ts";
import type { BeforeCommit, Change, Transaction, Work } from "../transaction.ts";

const LARGEST_GROUP = 64;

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
export function groupCommit(
  db: Database,
  newTransaction: () => Transaction,
  events: EventFeed,
  beforeCommit: BeforeCommit,
): Change {
  const queue: Waiting[] = [];
  let isDraining = false;

  async function commit(group: Waiting[], transaction: Transaction): Promise<void> {
    const answers: (() => void)[] = [];
    const logged = await db.transaction().execute(async () => {
      for (const { work, resolve, reject } of group) {
        const run = () => work(transaction.db, transaction.emit);
        try {
          const result = await (group.length > 1 ? transaction.withSavepoint(run) : run());
          answers.push(() => resolve(result));
        } catch (error) {
          if (group.length === 1 || error instanceof StoreFailure) throw error;
          answers.push(() => reject(error));
        }
      }
      await beforeCommit(transaction);
      return logEvents(transaction.db, transaction.emitted);
    });
    transaction.end(true);
    events.publish(logged);
    for (const answer of answers) answer();
  }

  async function drain(): Promise<void> {
    isDraining = true;
    while (queue.length > 0) {
      await setImmediate();
      const group = queue.splice(0, LARGEST_GROUP);
      const transaction = newTransaction();
      await commit(group, transaction).catch((error) => {
        transaction.end(false);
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
