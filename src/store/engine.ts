import type { Dialect } from "kysely";

/** What differs between SQLite and PostgreSQL. */
export interface Engine {
  name: "sqlite" | "postgres";
  /** Where the data is, fit for a message: it holds no password. */
  location: string;
  dialect: Dialect;
  /** Claims the store for one host until released, or until the process dies. Undefined if another host has it. */
  claim(): Promise<(() => Promise<void>) | undefined>;
}
