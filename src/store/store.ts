import { join } from "node:path";
import { Kysely } from "kysely";
import { iso } from "../core/clock.ts";
import { codeOf, messageOf, Refusal } from "../core/errors.ts";
import type { DomainEvent } from "../core/events.ts";
import { makeHome } from "../core/home.ts";
import { newId } from "../core/id.ts";
import type { Settings } from "../core/settings.ts";
import { writeBackup } from "./backup.ts";
import type { Engine, Vectors } from "./engine.ts";
import { EventFeed, lastEventId } from "./events.ts";
import { latestVersion, migrate, versionOf } from "./migrate.ts";
import type { Cluster } from "./postgres/cluster.ts";
import { readOnly } from "./read-only.ts";
import type { Database, Tables } from "./tables.ts";
import type { BeforeCommit, Change } from "./transaction.ts";

export interface Store {
  engine: Engine["name"];
  location: string;
  /** What this process's turns and leases are recorded under. A process that is no host has none. */
  hostId: string | null;
  db: Database;
  /** For reading outside a transaction. */
  reader: Database;
  events: EventFeed;
  vectors: Vectors;
  cluster: Cluster | undefined;
  /** Clears deleted rows out of the files. It takes as long as copying the database. */
  shred(): Promise<void>;
  change: Change;
  /** Has every transaction end with this, until the function that it returns is called. */
  beforeEachCommit(hook: BeforeCommit): () => void;
  /** Shows streamed text to whoever is watching, on any host. It is stored nowhere. */
  emitEphemeral(event: DomainEvent<"turn.text">): void;
  close(): Promise<void>;
}

type Whereabouts = Pick<Settings, "home" | "databaseUrl" | "lease">;

/** The database as it is, of whatever format. With `asHost`, a store that can have only one host is claimed. */
export async function connect({ home, databaseUrl, lease }: Whereabouts, asHost: boolean) {
  makeHome(home);
  const id = newId(asHost ? "host" : "cli");
  const engine = databaseUrl
    ? (await import("./postgres/engine.ts")).postgresEngine(databaseUrl, id, lease)
    : (await import("./sqlite/engine.ts")).sqliteEngine(home);
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  const close = () => db.destroy().finally(engine.close);
  try {
    if (asHost) engine.claim();
    return { id, engine, db, close, version: await versionOf(db, engine) };
  } catch (error) {
    await close().catch(() => {});
    if (error instanceof Refusal && error.code === "conflict") throw error;
    const cause = (messageOf(error) || String(codeOf(error))).replace(/\.?$/, ".");
    throw new Refusal("invalid", `Cannot open ${engine.location}: ${cause}`).because(error);
  }
}

/** Processes that start together take turns here, and only the first finds anything to do. */
const upgrade = (db: Database, engine: Engine, home: string) =>
  db.transaction().execute(async (tx) => {
    await engine.lockSchema(tx);
    const version = await versionOf(tx, engine);
    if (version === latestVersion(engine)) return;
    const name = `format-${version}-${iso(Date.now()).replaceAll(":", "")}.troupe.gz`;
    if (version > 0) await writeBackup(tx, engine, join(home, "backups", name));
    await migrate(tx, engine, version);
  });

export async function openStore(
  options: Whereabouts & { asHost: boolean; onError(error: unknown): void },
): Promise<Store> {
  const { id, engine, db, close, version } = await connect(options, options.asHost);
  const { cluster } = engine;
  let events: EventFeed;
  try {
    if (version < latestVersion(engine)) await upgrade(db, engine, options.home);
    events = new EventFeed(db, await lastEventId(db), options.onError);
  } catch (error) {
    await close();
    throw error;
  }
  if (options.asHost) cluster?.notifications.listen(events);
  let beforeCommit: BeforeCommit | undefined;

  return {
    engine: engine.name,
    location: engine.location,
    hostId: options.asHost ? id : null,
    db,
    reader: readOnly(db),
    events,
    vectors: engine.vectors,
    cluster,
    shred: () => engine.shred(db),
    change: engine.changes(db, events, async (transaction) => beforeCommit?.(transaction)),
    beforeEachCommit(hook) {
      beforeCommit = hook;
      return () => {
        beforeCommit = undefined;
      };
    },
    emitEphemeral(event) {
      events.emitEphemeral(event);
      cluster?.notifications.stream(db, event);
    },
    close() {
      events.close();
      return close();
    },
  };
}
