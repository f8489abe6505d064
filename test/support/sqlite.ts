import { DatabaseSync } from "@photostructure/sqlite";

/** Changes a SQLite file behind the host's back. */
export function execSqlite(file, statement) {
  const database = new DatabaseSync(file, { timeout: 5000 });
  database.exec(statement);
  database.close();
}
