import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import pg from "pg";
import type { DomainEvent, EventFeed } from "../events.ts";
import { prepared } from "../prepared.ts";
import type { Database } from "../tables.ts";

const CHANNEL = "troupe";
const RECONNECT_MS = 500;
const GATHER_MS = 100;

/** A notification holds 8,000 bytes, and JSON can spend six on a character. */
const PIECE = /.{1,1000}/gsu;

const notify = prepared((_, notice: string) => sql`select pg_notify(${CHANNEL}, ${notice})`);

interface Notice {
  from: string;
  emitEphemeral?: DomainEvent;
}

/** Tells the other hosts that there are new events, and passes streamed text between them. The log stays the truth. */
export class Notifications {
  readonly #closing = new AbortController();
  /** Streamed text that is yet to be sent, by turn. */
  readonly #unsent = new Map<unknown, DomainEvent>();
  #listening: Promise<void> | undefined;

  constructor(
    private readonly config: pg.ClientConfig,
    private readonly from: string,
  ) {}

  /** Heard when the transaction commits, and not otherwise. */
  async emit(tx: Database, emitted: DomainEvent[]): Promise<void> {
    // The step that holds the whole text is here, and pieces of it must not arrive after it.
    for (const { data } of emitted) this.#unsent.delete(data.turnId);
    await this.#send(tx, {});
  }

  stream(db: Database, emitEphemeral: DomainEvent): void {
    const { turnId, text } = emitEphemeral.data;
    const earlier = this.#unsent.get(turnId);
    this.#unsent.set(turnId, {
      ...emitEphemeral,
      data: { ...emitEphemeral.data, text: `${earlier?.data.text ?? ""}${text}` },
    });
    if (!earlier) setTimeout(() => this.#flush(db, turnId).catch(() => {}), GATHER_MS).unref();
  }

  listen(feed: EventFeed): void {
    const { signal } = this.#closing;
    const persist = async () => {
      while (!signal.aborted) {
        await this.#listenOnce(feed, signal).catch(() => {});
        await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
      }
    };
    this.#listening = persist();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#listening;
  }

  async #listenOnce(feed: EventFeed, signal: AbortSignal): Promise<void> {
    const client = new pg.Client(this.config).on("error", () => {});
    client.on("notification", ({ payload = "{}" }) => {
      const { from, emitEphemeral }: Notice = JSON.parse(payload);
      if (from === this.from) return;
      if (emitEphemeral) feed.emitEphemeral(emitEphemeral);
      else feed.catchUp();
    });
    try {
      await client.connect();
      await client.query(`listen ${CHANNEL}`);
      feed.catchUp();
      await once(client, "end", { signal });
    } finally {
      await client.end();
    }
  }

  async #flush(db: Database, turnId: unknown): Promise<void> {
    const emitEphemeral = this.#unsent.get(turnId);
    if (!emitEphemeral) return;
    this.#unsent.delete(turnId);
    for (const text of String(emitEphemeral.data.text).match(PIECE) ?? [])
      await this.#send(db, { emitEphemeral: { ...emitEphemeral, data: { ...emitEphemeral.data, text } } });
  }

  #send(db: Database, notice: Omit<Notice, "from">) {
    return notify(db, JSON.stringify({ ...notice, from: this.from }));
  }
}
