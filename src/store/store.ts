import { Kysely, sql } from "kysely";
import { codeOf, messageOf, Refusal } from "../core/errors.ts";
import { makeHome } from "../core/home.ts";
import type { Engine, Vectors } from "./engine.ts";
import { EventFeed, type Happening, lastEventId, logEvents } from "./events.ts";
import { migrate } from "./migrate.ts";
import type { Database, Tables } from "./tables.ts";

export interface Store {
  engine: Engine["name"];
  db: Database;
  events: EventFeed;
  vectors: Vectors;
  /** Clears deleted rows out of the files. It takes as long as copying the database. */
  shred(): Promise<void>;
  /** One change: its rows and the events that announce them commit together or not at all. */
  change<T>(work: (tx: Database, announce: (happening: Happening) => void) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

interface StoreOptions {
  home: string;
  databaseUrl: string | undefined;
  /** Refuse to open if another host is serving this store. */
  asHost: boolean;
  onError(error: unknown): void;
}

export async function openStore({ home, databaseUrl, asHost, onError }: StoreOptions): Promise<Store> {
  makeHome(home);
  const engine = databaseUrl
    ? (await import("./postgres.ts")).postgresEngine(databaseUrl, onError)
    : (await import("./sqlite.ts")).sqliteEngine(home);
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  let release: (() => Promise<void>) | undefined;
  const disconnect = async () => {
    await db.destroy();
    await release?.();
  };

  try {
    if (asHost) {
      release = await engine.claim();
      if (!release) {
        throw new Refusal(
          "conflict",
          `Another host is already serving ${engine.location}. Stop it, or give this one its own TROUPE_HOME and database.`,
        );
      }
    }
    await migrate(db, engine.name);
  } catch (error) {
    await disconnect().catch(() => {});
    if (error instanceof Refusal) throw error;
    throw new Refusal("invalid", `Cannot open ${engine.location}: ${messageOf(error) || codeOf(error)}.`);
  }

  const events = new EventFeed(db, await lastEventId(db), onError);
  return {
    engine: engine.name,
    db,
    events,
    vectors: engine.vectors,
    async shred() {
      for (const statement of engine.shredding) await sql.raw(statement).execute(db);
    },
    async change(work) {
      const { result, logged } = await db.transaction().execute(async (tx) => {
        const happenings: Happening[] = [];
        const result = await work(tx, (happening) => void happenings.push(happening));
        return { result, logged: await logEvents(tx, happenings) };
      });
      events.publish(logged);
      return result;
    },
    close() {
      events.close();
      return disconnect();
    },
  };
}
