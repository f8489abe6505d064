import type { Dialect, RawBuilder } from "kysely";

export interface Vectors {
  /** Loads the extension that `distance` needs, or throws. */
  enable(): Promise<void>;
  encode(vector: number[]): unknown;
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
  shredding: string[];
  /** Claims the store for one host until released, or until the process dies. Undefined if another host has it. */
  claim(): Promise<(() => Promise<void>) | undefined>;
}
