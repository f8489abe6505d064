import { closeSync, existsSync, openSync } from "node:fs";
import { setImmediate as nextTurnOfLoop } from "node:timers/promises";
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from "kysely";
import { messageOf, StoreFailure } from "../../core/errors.ts";
import { Semaphore } from "../../core/semaphore.ts";
import { inThread } from "../../core/threads.ts";

const KEPT_STATEMENTS = 500;
const LONGEST_HOLD_MS = 50;

/** How long to wait for another program's lock, in milliseconds. */
export const BUSY_TIMEOUT = 5000;

const bindable = (parameters: readonly unknown[]) => parameters.map((value) => value ?? null);

export const LOCKED = /database is locked/;

/** These are SQLite's own messages. The addon gives no code for an error that comes up while rows are being read. */
const troubles: [message: RegExp, advice: string][] = [
  [/database or disk is full/, "The disk is full. Free some space."],
  [
    /(disk I\/O error|unable to open database|attempt to write a readonly)/,
    "The disk may be full, failing or read-only.",
  ],
  [
    /(database disk image is malformed|malformed database|file is not a database|fts5: corrupt)/,
    "The database is damaged. Keep the file, and load a backup with: troupe restore.",
  ],
  [LOCKED, "Another program has the database locked."],
];

/** SQLite does not wait for a lock while it switches a new file to WAL, but it does wait to begin a transaction. */
function enableWal(database: DatabaseSyncInstance): void {
  try {
    database.exec("pragma journal_mode = WAL");
  } catch (error) {
    if (!LOCKED.test(messageOf(error))) throw error;
    database.exec("begin immediate; rollback; pragma journal_mode = WAL");
  }
}

type Runner = (parameters: readonly unknown[]) => QueryResult<unknown>;

/** Rows are made here from arrays, which is several times faster than having the addon make them. */
function runnerOf(statement: StatementSyncInstance): Runner {
  const names = statement.columns().map(({ name }) => name);
  if (names.length === 0)
    return (parameters) => ({ rows: [], numAffectedRows: BigInt(statement.run(...bindable(parameters)).changes) });
  statement.setReturnArrays(true);
  const blank: Record<string, unknown> = Object.fromEntries(names.map((name) => [name, null]));
  const rowOf = (values: unknown) => {
    const row = { ...blank };
    for (const [index, name] of names.entries()) row[name] = (values as unknown[])[index];
    return row;
  };
  return (parameters) => ({ rows: statement.all(...bindable(parameters)).map(rowOf) });
}

/**
 * One connection, used by one caller at a time. Kysely's own driver prepares every statement afresh, takes the write lock
 * halfway through a transaction, and hides a full disk behind the rollback that follows it.
 */
export class SqliteDriver implements Driver, DatabaseConnection {
  readonly #turn = new Semaphore(1);
  readonly #statements = new Map<string, Runner>();
  #release = () => {};
  /** The addon's iterator does not keep its statement alive, and the process crashes if that is collected under it. */
  #streaming: StatementSyncInstance | undefined;
  /** When the first statement of this turn of the event loop began. */
  #busySince: number | undefined;
  /** All statements wait out one pause, and so keep their order. */
  #pause: Promise<void> | undefined;
  #database: DatabaseSyncInstance | undefined;

  constructor(private readonly file: string) {}

  get database(): DatabaseSyncInstance {
    if (this.#database) return this.#database;
    if (!existsSync(this.file)) closeSync(openSync(this.file, "a", 0o600));
    const database = new DatabaseSync(this.file, { timeout: BUSY_TIMEOUT, allowExtension: true });
    enableWal(database);
    database.exec("pragma synchronous = FULL; pragma foreign_keys = ON");
    // What a savepoint must be able to undo would otherwise go to a new temporary file in most transactions.
    database.exec("pragma temp_store = memory");
    this.#database = database;
    return database;
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    this.#release = await this.#turn.acquire();
    return this;
  }

  async releaseConnection(): Promise<void> {
    this.#release();
  }

  async beginTransaction(_: DatabaseConnection, { accessMode }: TransactionSettings): Promise<void> {
    this.#run(accessMode === "read only" ? "begin" : "begin immediate");
  }

  async commitTransaction(): Promise<void> {
    this.#run("commit");
  }

  async rollbackTransaction(): Promise<void> {
    if (this.database.isTransaction) this.#run("rollback");
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#hasHeldLoop())
      this.#pause ??= nextTurnOfLoop().then(() => {
        this.#pause = undefined;
      });
    if (this.#pause) await this.#pause;
    return this.#run(sql, parameters);
  }

  async *streamQuery<Row>({ sql, parameters }: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    try {
      this.#streaming = this.database.prepare(sql);
      for (const row of this.#streaming.iterate(...bindable(parameters))) yield { rows: [row as Row] };
    } catch (error) {
      throw this.#explained(error);
    }
  }

  async destroy(): Promise<void> {
    await this.#turn.run(async () => {
      // The addon stays open until its statements are collected, and would leave the latest changes in the log beside the file.
      // So the log is emptied here, without waiting for any other program that has the file open.
      try {
        this.#database?.exec("pragma busy_timeout = 0; pragma wal_checkpoint(truncate)");
      } catch {
        // On a full or damaged disk they stay in the log, where the next opening finds them.
      }
      this.#database?.close();
    });
  }

  /** Rewrites the file without its deleted rows. That takes long, so a thread does it while the store waits. */
  vacuum(): Promise<void> {
    return this.#turn.run(() =>
      inThread<void>("store/sqlite/vacuum.worker.js", this.file).catch((error) =>
        Promise.reject(this.#explained(error)),
      ),
    );
  }

  /** SQLite answers without yielding, so a long run of statements would otherwise keep timers and sockets waiting. */
  #hasHeldLoop(): boolean {
    if (this.#busySince !== undefined) return performance.now() - this.#busySince > LONGEST_HOLD_MS;
    this.#busySince = performance.now();
    setImmediate(() => {
      this.#busySince = undefined;
    });
    return false;
  }

  #run<Row>(sql: string, parameters: readonly unknown[] = []): QueryResult<Row> {
    try {
      return (this.#statements.get(sql) ?? this.#prepare(sql))(parameters) as QueryResult<Row>;
    } catch (error) {
      throw this.#explained(error);
    }
  }

  #prepare(sql: string): Runner {
    if (this.#statements.size > KEPT_STATEMENTS) this.#statements.clear();
    const runner = runnerOf(this.database.prepare(sql));
    this.#statements.set(sql, runner);
    return runner;
  }

  #explained(error: unknown): unknown {
    const [, advice] = troubles.find(([message]) => message.test(messageOf(error))) ?? [];
    return advice ? new StoreFailure(`SQLite says: ${messageOf(error)}. ${advice}`).because(error) : error;
  }
}
