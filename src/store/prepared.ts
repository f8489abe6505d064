import {
  type CompiledQuery,
  type Insertable,
  OperationNodeTransformer,
  type PrimitiveValueListNode,
  SelectQueryNode,
  ValueListNode,
  ValueNode,
} from "kysely";
import { batches } from "../core/lists.ts";
import { isPlainRead, tablesIn } from "./read-cache.ts";
import { assertAllowedOn } from "./read-only.ts";
import type { Database, Tables } from "./tables.ts";
import { Transaction } from "./transaction.ts";

export type Value = string | number | null;

/** Built by Kysely, or raw SQL, which counts as giving no rows. */
type Query<Row> = { compile(db: Database): CompiledQuery<Row> };

/** Every prepared query by its SQL, so that PostgreSQL can be asked to keep its plan too. */
export const statements = new Map<string, { name: string; givesRows: boolean }>();

/** No text that reaches the store holds a NUL, so no constant can be mistaken for this. */
const placeholder = (index: number) => `\0${index}`;

/**
 * Writes a query's constants into its text. With one of them as a parameter, SQLite plans a query that could use a partial
 * index afresh each time, and PostgreSQL cannot keep a plan that uses it.
 */
class InlineConstants extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return String(node.value).startsWith("\0") ? node : ValueNode.createImmediate(node.value);
  }

  protected override transformPrimitiveValueList({ values }: PrimitiveValueListNode): PrimitiveValueListNode {
    // Kysely takes either kind of list wherever it takes one, though its types do not say so.
    return ValueListNode.create(values.map((value) => this.transformValue(ValueNode.create(value)))) as never;
  }
}

function compile<Row>(db: Database, arity: number, build: (db: Database, ...values: never) => Query<Row>) {
  const placeholders = Array.from({ length: arity }, (_, index) => placeholder(index));
  const built = build(db, ...(placeholders as never)).compile(db);
  const query = db.getExecutor().compileQuery<Row>(new InlineConstants().transformNode(built.query), built.queryId);
  const givesRows =
    SelectQueryNode.is(query.query) || ("returning" in query.query && query.query.returning !== undefined);
  const statement = statements.get(query.sql) ?? { name: `troupe_${statements.size}`, givesRows };
  statements.set(query.sql, statement);
  return {
    query,
    name: statement.name,
    places: query.parameters.map((parameter) => placeholders.indexOf(parameter as string)),
    tablesRead: isPlainRead(query.sql) ? tablesIn(query.sql) : [],
  };
}

/**
 * A query that every post or turn makes. Building it costs several times what running it does, so it is built once, with
 * placeholders for its arguments. `build` must therefore only pass them on, and never look at them. One that gives no
 * rows may return before it has run. It still runs before the next, and if it fails, so does its change. One that only
 * reads is not run again in its transaction until a table that it reads has been written to.
 */
export function prepared<Values extends Value[], Row>(
  build: (db: Database, ...values: Values) => Query<Row>,
  arity = build.length - 1,
): (db: Database, ...values: Values) => Promise<Row[]> {
  const byEngine = new Map<unknown, ReturnType<typeof compile<Row>>>();
  return async (db, ...values) => {
    const executor = db.getExecutor();
    const engine = executor.adapter.constructor;
    const compiled = byEngine.get(engine) ?? compile(db, arity, build);
    byEngine.set(engine, compiled);
    const { sql, query, queryId } = compiled.query;
    assertAllowedOn(db, query);
    const parameters = compiled.places.map((place) => values[place]);
    const bound = { sql, query, queryId, parameters };
    const transaction = Transaction.of(db);
    if (!transaction) return (await executor.executeQuery<Row>(bound)).rows;
    if (compiled.tablesRead.length === 0) return (await transaction.query<Row>(bound)).rows;

    const key = compiled.name + JSON.stringify(values);
    let rows = transaction.reads.get(key) as Promise<Row[]> | undefined;
    if (!rows) {
      rows = transaction.query<Row>(bound).then((result) => result.rows);
      transaction.reads.set(key, compiled.tablesRead, rows);
    }
    // Callers are free to change the rows that they are given.
    return (await rows).map((row) => ({ ...row }));
  };
}

/** The row of a query that always finds one. */
export async function exactlyOne<Row>(rows: Promise<Row[]>): Promise<Row> {
  const [row] = await rows;
  if (!row) throw new Error("A row that must exist is missing.");
  return row;
}

const ROWS_A_STATEMENT = 16;

const inserts = new Map<string, (db: Database, ...values: Value[]) => Promise<unknown>>();

function insertOf(table: string, columns: string[], count: number) {
  const shape = `${table} ${count} ${columns.join()}`;
  const known = inserts.get(shape);
  if (known) return known;
  const rowOf = (values: Value[]) => Object.fromEntries(columns.map((column, at) => [column, values[at]]));
  const build = (db: Database, ...values: Value[]) =>
    db
      .withTables<Record<string, Record<string, Value>>>()
      .insertInto(table)
      .values(batches(values, columns.length).map(rowOf));
  const insert = prepared(build, count * columns.length);
  inserts.set(shape, insert);
  return insert;
}

/** Inserts rows that all have the same columns, by prepared statements. */
export async function insertRows<Table extends keyof Tables>(
  db: Database,
  table: Table,
  rows: Insertable<Tables[Table]>[],
): Promise<void> {
  const columns = Object.keys(rows[0] ?? {});
  for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
    const batch = rows.slice(start, start + ROWS_A_STATEMENT) as Record<string, Value | undefined>[];
    const values: Value[] = [];
    for (const row of batch) for (const column of columns) values.push(row[column] ?? null);
    await insertOf(table, columns, batch.length)(db, ...values);
  }
}
