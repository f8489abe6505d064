import type { OperationNode } from "kysely";
import type { Database } from "./tables.ts";

const readers = new WeakSet<object>();

const WRITES = /^(Insert|Update|Delete|Merge)QueryNode$/;

function assertReads({ kind }: OperationNode): void {
  if (WRITES.test(kind)) throw new Error("A write was tried outside a transaction.");
}

/** The same database, on which a write is a fault. It would have no lock, no event and no job. */
export function readOnly(db: Database): Database {
  const reader = db.withPlugin({
    transformQuery({ node }) {
      assertReads(node);
      return node;
    },
    transformResult: async ({ result }) => result,
  });
  readers.add(reader);
  return reader;
}

/** For a query that was compiled earlier, which no plugin sees. */
export function assertAllowedOn(db: Database, query: OperationNode): void {
  if (readers.has(db)) assertReads(query);
}
