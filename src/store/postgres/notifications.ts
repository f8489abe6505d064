import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import pg from "pg";
import type { DomainEvent } from "../../core/events.ts";
import type { EventFeed } from "../events.ts";
import { prepared } from "../prepared.ts";
import type { Database } from "../tables.ts";
import { watchForSilence } from "./watchdog.ts";

const CHANNEL = "troupe";
const RECONNECT_MS = 500;
const GATHER_MS = 100;
/** Each notice wakes every host, so the commits of this long share one. */
const QUIET_MS = 50;

/** A notification holds 8,000 bytes, and JSON can spend six on a character. */
const PIECE = /.{1,1000}/gsu;

const notify = prepared((_, notice: string) => sql`select pg_notify(${CHANNEL}, ${notice})`);

interface Notice {
  from: string;
  streamed?: DomainEvent<"turn.text">;
}

/** Tells the other hosts that there are new events, and passes streamed text between them. The log stays the truth. */
export class Notifications {
  readonly #closing = new AbortController();
  /** Streamed text that is yet to be sent, by turn. */
  readonly #unsent = new Map<string, DomainEvent<"turn.text">>();
  #listening: Promise<void> | undefined;
  /** Set for a while after a notice of new events. It says whether there have been more since. */
  #quiet: { hasNews: boolean } | undefined;

  constructor(
    private readonly config: pg.ClientConfig,
    private readonly from: string,
  ) {}

  /** The step that holds the whole text is among these events, and pieces of it must not arrive after it. */
  dropStreamedText(emitted: DomainEvent[]): void {
    for (const { data } of emitted) if ("turnId" in data) this.#unsent.delete(data.turnId);
  }

  /** Call it once events are committed. If the notice is lost, the other hosts find them within a second. */
  async announceEvents(db: Database): Promise<void> {
    if (this.#quiet) return void Object.assign(this.#quiet, { hasNews: true });
    const quiet = { hasNews: false };
    this.#quiet = quiet;
    setTimeout(() => {
      this.#quiet = undefined;
      if (quiet.hasNews && !this.#closing.signal.aborted) void this.announceEvents(db);
    }, QUIET_MS).unref();
    await this.#send(db, {}).catch(() => {});
  }

  stream(db: Database, streamed: DomainEvent<"turn.text">): void {
    const { turnId, text } = streamed.data;
    const earlier = this.#unsent.get(turnId);
    this.#unsent.set(turnId, {
      ...streamed,
      data: { ...streamed.data, text: `${earlier?.data.text ?? ""}${text}` },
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
      const { from, streamed }: Notice = JSON.parse(payload);
      if (from === this.from) return;
      if (streamed) feed.emitEphemeral(streamed);
      else feed.catchUp();
    });
    try {
      await client.connect();
      await watchForSilence(client, this.config);
      await client.query(`listen ${CHANNEL}`);
      feed.catchUp();
      await once(client, "end", { signal });
    } finally {
      await client.end();
    }
  }

  async #flush(db: Database, turnId: string): Promise<void> {
    const streamed = this.#unsent.get(turnId);
    if (!streamed) return;
    this.#unsent.delete(turnId);
    for (const text of streamed.data.text.match(PIECE) ?? [])
      await this.#send(db, { streamed: { ...streamed, data: { ...streamed.data, text } } });
  }

  #send(db: Database, notice: Omit<Notice, "from">) {
    return notify(db, JSON.stringify({ ...notice, from: this.from }));
  }
}
