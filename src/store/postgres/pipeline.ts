import { type CompiledQuery, PostgresDialect, type PostgresPoolClient, type QueryResult } from "kysely";
import type pg from "pg";
import { statements } from "../prepared.ts";
import { explained } from "./pool.ts";

/**
 * A connection on loan. A trip to the server costs more than most statements do, so those that are sent in one tick travel
 * together, and in a transaction nobody waits for one that gives no rows. The server runs them in order.
 */
export class Pipeline {
  /** Everything that follows a failure fails with it. The server itself would answer a commit with a quiet rollback. */
  #failure: unknown;
  #isReleased = false;
  #lastPosted: Promise<unknown> | undefined;

  private constructor(private readonly client: pg.PoolClient) {}

  static async from(pool: pg.Pool): Promise<Pipeline> {
    try {
      return new Pipeline(await pool.connect());
    } catch (error) {
      throw explained(error, "Check TROUPE_DATABASE_URL, and that the server is up.");
    }
  }

  /** Sends a statement at once, behind all those before it. */
  async send<Row extends object>(text: string, values?: unknown[], name?: string): Promise<pg.QueryResult<Row>> {
    if (this.#isReleased) throw new Error("A query outlived its change.");
    const { stream } = this.client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    const answer = await this.client.query<Row>({ name, text, values }).catch((error) => {
      this.#failure ??= explained(error);
    });
    if (!answer || this.#failure) throw this.#failure;
    return answer;
  }

  /** Sends a statement and does not wait. If it fails, so does the next that is waited for. */
  post(text: string, values?: unknown[], name?: string): void {
    this.#lastPosted = this.send(text, values, name).catch(() => {});
  }

  /** Waits for every statement that has been posted. */
  async flush(): Promise<void> {
    await this.#lastPosted;
    if (this.#failure) throw this.#failure;
  }

  /** A statement of an open transaction. */
  async inTransaction<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const statement = statements.get(sql);
    // Going back to a savepoint makes good whatever failed after it. One that was never made cannot be gone back to.
    if (sql.startsWith("rollback to ")) {
      await this.client.query(sql).catch((error) => Promise.reject(this.#failure ?? explained(error)));
      this.#failure = undefined;
    } else if (statement?.givesRows === false || sql.startsWith("savepoint ")) {
      this.post(sql, [...parameters], statement?.name);
    } else {
      const { rows, rowCount } = await this.send(sql, [...parameters], statement?.name);
      return { rows: rows as Row[], numAffectedRows: BigInt(rowCount ?? 0) };
    }
    return { rows: [] };
  }

  release(): void {
    this.#isReleased = true;
    this.client.release(this.#failure !== undefined);
  }
}

export function dialectOver(pool: pg.Pool): PostgresDialect {
  async function connect() {
    const pipeline = await Pipeline.from(pool);
    const query = (text: string, values: unknown[]) => pipeline.send(text, values, statements.get(text)?.name);
    // Kysely's type also takes a cursor, which is never passed.
    return { query: query as unknown as PostgresPoolClient["query"], release: () => pipeline.release() };
  }
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
