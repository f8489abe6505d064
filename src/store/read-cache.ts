/** This bounds the memory of a long transaction. */
const MOST_ENTRIES = 200;

const WRITE = /^(?:insert into|update) "(\w+)"/;
const LOCKING = / for (no key )?update$/;

/** Whether a statement neither changes a row nor waits for a lock, behind which others may have. */
export const isPlainRead = (sql: string) => sql.startsWith("select ") && !LOCKING.test(sql);

/** The tables that a query which Kysely has built reads. */
export const tablesIn = (sql: string) => [...sql.matchAll(/\b(?:from|join) "(\w+)"/g)].map(([, table = ""]) => table);

/**
 * What a transaction has read, for as long as it has not written to the same tables. So each rule can read what it needs,
 * and a row that five rules need is fetched once.
 */
export class ReadCache {
  readonly #entries = new Map<string, { tables: string[]; readAt: number; rows: Promise<unknown[]> }>();
  readonly #writtenAt = new Map<string, number>();
  #writes = 0;

  get(key: string): Promise<unknown[]> | undefined {
    const entry = this.#entries.get(key);
    const isStale = entry?.tables.some((table) => (this.#writtenAt.get(table) ?? 0) > entry.readAt);
    return isStale ? undefined : entry?.rows;
  }

  /** Call it as the read is sent, and not when it is answered. */
  set(key: string, tables: string[], rows: Promise<unknown[]>): void {
    if (this.#entries.size >= MOST_ENTRIES) this.#entries.clear();
    this.#entries.set(key, { tables, readAt: this.#writes, rows });
  }

  /** Anything but a plain read, insert or update outdates everything. A deletion, for one, may cascade. */
  noteStatement(sql: string): void {
    if (isPlainRead(sql)) return;
    const [, table] = WRITE.exec(sql) ?? [];
    if (table) this.#writtenAt.set(table, ++this.#writes);
    else this.#entries.clear();
  }
}
