import { type SqlBool, sql } from "kysely";

/** Whether a column holds the text, in any letter case. Nothing in the text is a wildcard. */
export const contains = (column: string, text: string) =>
  sql<SqlBool>`lower(${sql.ref(column)}) like lower(${`%${text.replace(/[%_!]/g, "!$&")}%`}) escape '!'`;

/** Whether each word of the text is in one of the columns. */
export function mentions(columns: string[], text: string) {
  const inAny = (word: string) =>
    sql`(${sql.join(
      columns.map((column) => contains(column, word)),
      sql` or `,
    )})`;
  return sql<SqlBool>`${sql.join(text.split(/\s+/).map(inAny), sql` and `)}`;
}
