import type { Dialect, RawBuilder } from "kysely";
import type { EventFeed } from "./events.ts";
import type { Cluster } from "./postgres/cluster.ts";
import type { Database } from "./tables.ts";
import type { BeforeCommit, Change } from "./transaction.ts";

export interface Vectors {
  /** Loads the extension that `distance` needs, or throws. */
  enable(): Promise<void>;
  encode(vector: number[]): unknown;
  decode(stored: unknown): number[];
  /** The cosine distance from the column `vector`. */
  distance(to: number[]): RawBuilder<number>;
}

/** What differs between SQLite and PostgreSQL. */
export interface Engine {
  name: "sqlite" | "postgres";
  /** Where the data is, fit for a message: it holds no password. */
  location: string;
  dialect: Dialect;
  vectors: Vectors;
  shred(db: Database): Promise<void>;
  /** Only a store that several hosts can share has one. */
  cluster?: Cluster;
  changes(db: Database, events: EventFeed, beforeCommit: BeforeCommit): Change;
  hasTable(db: Database, table: string): Promise<boolean>;
  /** Reads a table of any size within a transaction. */
  rowsOf(tx: Database, table: string): AsyncIterable<Record<string, unknown>>;
  /** Keeps other processes from changing the schema until the transaction ends. */
  lockSchema(tx: Database): Promise<void>;
  /** Refuses if the store can have only one host and has it. The claim lasts until `close`, or the process dies. */
  claim(): void;
  close(): Promise<void>;
}
