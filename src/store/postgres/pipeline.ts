import { PostgresDialect, type PostgresPoolClient } from "kysely";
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
    this.send(text, values, name).catch(() => {});
  }

  release(): void {
    this.#isReleased = true;
    this.client.release(this.#failure !== undefined);
  }

  /** As Kysely would have it. Its type also takes a cursor, which is never passed. */
  lend(release: () => void): PostgresPoolClient {
    const query = async (text: string, values: unknown[]) => {
      const statement = statements.get(text);
      if (statement?.givesRows !== false || this.client.getTransactionStatus() !== "T")
        return this.send(text, values, statement?.name);
      this.post(text, values, statement.name);
      return { rows: [] };
    };
    return { query: query as unknown as PostgresPoolClient["query"], release };
  }
}

export function dialectOver(pool: pg.Pool): PostgresDialect {
  async function connect() {
    const pipeline = await Pipeline.from(pool);
    return pipeline.lend(() => pipeline.release());
  }
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
