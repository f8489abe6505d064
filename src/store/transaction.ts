import { CompiledQuery, type DatabaseConnection, type Dialect, DummyDriver, Kysely, type QueryResult } from "kysely";
import { StoreFailure } from "../core/errors.ts";
import type { DomainEvent } from "../core/events.ts";
import { ReadCache } from "./read-cache.ts";
import type { Database, Tables } from "./tables.ts";

export type Work<T> = (tx: Database, emit: (event: DomainEvent) => void) => Promise<T>;

/** One change: its rows, the events that announce them and the jobs that they cause commit together or not at all. */
export type Change = <T>(work: Work<T>) => Promise<T>;

/** The last thing that a transaction does. It may add to it. */
export type BeforeCommit = (transaction: Transaction) => Promise<void>;

type Execute = <Row>(query: CompiledQuery) => Promise<QueryResult<Row>>;

const byDatabase = new WeakMap<Database, Transaction>();

/** An open transaction, on either engine. The engine begins and commits it. */
export class Transaction {
  readonly db: Database;
  readonly emitted: DomainEvent[] = [];
  readonly reads = new ReadCache();
  lockedTeams = new Set<string>();
  /** Resolves when it is over. False means that it failed, or that the answer to its commit was lost. */
  readonly committed: Promise<boolean>;
  #settle = (_isCommitted: boolean) => {};
  #isOver = false;
  #savepoints = 0;

  constructor(
    dialect: Dialect,
    private readonly execute: Execute,
    /** Waits for the writes that were sent without waiting, and throws if one has failed. */
    private readonly flush?: () => Promise<unknown>,
  ) {
    const connection = { executeQuery: (query: CompiledQuery) => this.query(query) } as DatabaseConnection;
    this.db = new Kysely<Tables>({
      dialect: {
        createDriver: () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection }),
        createAdapter: () => dialect.createAdapter(),
        createQueryCompiler: () => dialect.createQueryCompiler(),
        createIntrospector: (db) => dialect.createIntrospector(db),
      },
    });
    this.committed = new Promise((resolve) => {
      this.#settle = resolve;
    });
    byDatabase.set(this.db, this);
  }

  static of = (db: Database) => byDatabase.get(db);

  emit = (event: DomainEvent) => void this.emitted.push(event);

  async query<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#isOver) throw new Error("A query outlived its change.");
    // Statements run in the order in which they are sent.
    this.reads.noteStatement(query.sql);
    return this.execute<Row>(query);
  }

  /** Work that can fail alone. Its rows and events are then undone, and the transaction goes on. */
  async withSavepoint<T>(work: () => Promise<T>): Promise<T> {
    // The commit releases every savepoint, which spares a statement for each.
    const name = `part_${this.#savepoints++}`;
    const [events, locks] = [this.emitted.length, new Set(this.lockedTeams)];
    await this.execute(CompiledQuery.raw(`savepoint ${name}`));
    try {
      const result = await work();
      await this.flush?.();
      return result;
    } catch (error) {
      if (error instanceof StoreFailure) throw error;
      await this.query(CompiledQuery.raw(`rollback to ${name}`));
      [this.emitted.length, this.lockedTeams] = [events, locks];
      throw error;
    }
  }

  end(isCommitted: boolean): void {
    this.#isOver = true;
    this.#settle(isCommitted);
  }
}
