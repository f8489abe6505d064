import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { DomainEvent } from "../core/events.ts";
import { unpack } from "./columns.ts";
import { exactlyOne, prepared } from "./prepared.ts";
import type { Database } from "./tables.ts";

export type LoggedEvent = DomainEvent & { id: number };

/** An event with no id is ephemeral, such as streamed text. It is in no log and cannot be replayed. */
type Listener = (event: DomainEvent & { id?: number }) => void;

const PAGE = 200;
const POLL_MS = 1000;
/** While other hosts are busy, one read in this time takes the place of one for each of their commits. */
const REST_MS = 50;

const latest = prepared((db) => db.selectFrom("events").select(sql<number>`coalesce(max(id), 0)`.as("id")));

const pageAfter = prepared((db, id: number) =>
  db.selectFrom("events").selectAll().where("id", ">", id).orderBy("id").limit(PAGE),
);

/** Ids are in commit order with no gaps, so that a reader's cursor can skip nothing. */
export const numbered = (emitted: DomainEvent[], after: number): LoggedEvent[] =>
  emitted.map((event, index) => ({ id: after + index + 1, ...event }));

export async function eventsAfter(db: Database, id: number): Promise<LoggedEvent[]> {
  const rows = await pageAfter(db, id);
  return rows.map(({ team_id, data, ...row }) => ({ ...row, teamId: team_id, data: unpack(data) }) as LoggedEvent);
}

export const lastEventId = async (db: Database) => (await exactlyOne(latest(db))).id;

/** Gives listeners every committed event once and in order: this process's at once, another's when it is heard of, or within a second. */
export class EventFeed {
  readonly #listeners = new Set<Listener>();
  readonly #poll = setInterval(() => this.catchUp(), POLL_MS).unref();
  #closed = false;
  #isBehind = false;
  #reading: Promise<void> | undefined;

  constructor(
    private readonly db: Database,
    private seen: number,
    private readonly onError: (error: unknown) => void,
  ) {}

  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    this.#poll.ref();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#poll.unref();
    };
  }

  publish(events: LoggedEvent[]): void {
    for (const event of events) {
      if (event.id <= this.seen) continue;
      if (event.id > this.seen + 1) {
        this.catchUp();
        return;
      }
      this.#deliver(event);
    }
  }

  emitEphemeral(event: DomainEvent): void {
    for (const listener of this.#listeners) listener(event);
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#poll);
  }

  /** Reads what other processes have logged. Calls that come during a read share the next one. */
  catchUp(): void {
    this.#isBehind = true;
    this.#reading ??= this.#read()
      .catch((error) => void (this.#closed || this.onError(error)))
      .finally(() => {
        this.#reading = undefined;
      });
  }

  async #read(): Promise<void> {
    while (this.#isBehind && !this.#closed) {
      this.#isBehind = false;
      const events = await eventsAfter(this.db, this.seen);
      for (const event of events) if (event.id > this.seen) this.#deliver(event);
      if (events.length === PAGE) this.#isBehind = true;
      else await sleep(REST_MS, undefined, { ref: this.#listeners.size > 0 });
    }
  }

  #deliver(event: LoggedEvent): void {
    this.seen = event.id;
    this.emitEphemeral(event);
  }
}
