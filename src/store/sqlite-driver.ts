import { closeSync, existsSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from "kysely";
import { codeOf, messageOf, StoreFailure } from "../core/errors.ts";
import { Slots } from "../core/slots.ts";

const KEPT_STATEMENTS = 500;

const troubles: [codes: RegExp, advice: string][] = [
  [/^SQLITE_FULL/, "The disk is full. Free some space."],
  [/^SQLITE_(IOERR|CANTOPEN|READONLY)/, "The disk may be full, failing or read-only."],
  [/^SQLITE_(CORRUPT|NOTADB)/, "The database is damaged. Keep the file, and load a backup with: troupe restore."],
  [/^SQLITE_BUSY/, "Another program has the database locked."],
];

/**
 * One connection, lent to one caller at a time. Kysely's own driver prepares every statement afresh, takes the write lock
 * halfway through a transaction, and hides a full disk behind the rollback that follows it.
 */
export class SqliteDriver implements Driver, DatabaseConnection {
  readonly #turn = new Slots(1);
  readonly #statements = new Map<string, Sqlite.Statement>();
  #release = () => {};
  #database: Sqlite.Database | undefined;

  constructor(private readonly file: string) {}

  get database(): Sqlite.Database {
    if (this.#database) return this.#database;
    if (!existsSync(this.file)) closeSync(openSync(this.file, "a", 0o600));
    const database = new Sqlite(this.file);
    for (const pragma of ["journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"]) database.pragma(pragma);
    this.#database = database;
    return database;
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    this.#release = await this.#turn.take();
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
    if (this.database.inTransaction) this.#run("rollback");
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#run(sql, parameters);
  }

  async *streamQuery<Row>({ sql, parameters }: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    try {
      for (const row of this.database.prepare(sql).iterate(parameters)) yield { rows: [row as Row] };
    } catch (error) {
      throw this.#explained(error);
    }
  }

  async destroy(): Promise<void> {
    (await this.#turn.take())();
    this.#database?.close();
  }

  #run<Row>(sql: string, parameters: readonly unknown[] = []): QueryResult<Row> {
    try {
      const statement = this.#statements.get(sql) ?? this.#prepare(sql);
      if (statement.reader) return { rows: statement.all(parameters) as Row[] };
      return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    } catch (error) {
      throw this.#explained(error);
    }
  }

  #prepare(sql: string): Sqlite.Statement {
    if (this.#statements.size > KEPT_STATEMENTS) this.#statements.clear();
    const statement = this.database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #explained(error: unknown): unknown {
    const [, advice] = troubles.find(([codes]) => codes.test(codeOf(error) ?? "")) ?? [];
    return advice ? new StoreFailure(`SQLite says: ${messageOf(error)}. ${advice}`) : error;
  }
}
