import { sql } from "kysely";
import { pack, unpack } from "./columns.ts";
import { insertRows, prepared, theOne } from "./prepared.ts";
import type { Database } from "./tables.ts";

export interface Happening {
  teamId: string | null;
  type: string;
  data: Record<string, unknown>;
  at: number;
}

interface LoggedEvent extends Happening {
  id: number;
}

/** A happening with no id is passing detail, such as streamed text. It is in no log and cannot be replayed. */
type Listener = (event: Happening & { id?: number }) => void;

const PAGE = 200;
const POLL_MS = 1000;

const takeIds = prepared((db, count: number) =>
  db
    .updateTable("event_counter")
    .set((eb) => ({ last_id: eb("last_id", "+", count) }))
    .returning("last_id"),
);

const pageAfter = prepared((db, id: number) =>
  db.selectFrom("events").selectAll().where("id", ">", id).orderBy("id").limit(sql.lit(PAGE)),
);

/**
 * Must be a transaction's last write. The counter's row stays locked until the commit, so ids are in commit order
 * with no gaps, and a reader's cursor can skip nothing.
 */
export async function logEvents(tx: Database, happenings: Happening[]): Promise<LoggedEvent[]> {
  if (happenings.length === 0) return [];
  const { last_id } = await theOne(takeIds(tx, happenings.length));
  const events = happenings.map((happening, index) => ({ ...happening, id: last_id - happenings.length + index + 1 }));
  const rows = events.map(({ id, teamId, type, data, at }) => ({ id, team_id: teamId, type, data: pack(data), at }));
  await insertRows(tx, "events", rows);
  return events;
}

export async function eventsAfter(db: Database, id: number): Promise<LoggedEvent[]> {
  const rows = await pageAfter(db, id);
  return rows.map(({ team_id, data, ...row }) => ({ ...row, teamId: team_id, data: unpack(data) }));
}

export async function lastEventId(db: Database): Promise<number> {
  return (await db.selectFrom("event_counter").select("last_id").executeTakeFirstOrThrow()).last_id;
}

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

  flash(happening: Happening): void {
    for (const listener of this.#listeners) listener(happening);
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
      this.#isBehind ||= events.length === PAGE;
    }
  }

  #deliver(event: LoggedEvent): void {
    this.seen = event.id;
    this.flash(event);
  }
}
