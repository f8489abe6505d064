import { DatabaseSync } from "@photostructure/sqlite";
import { answerParent } from "../../core/threads.ts";
import { BUSY_TIMEOUT } from "./driver.ts";

answerParent((file: string) => {
  const database = new DatabaseSync(file, { timeout: BUSY_TIMEOUT });
  try {
    database.exec("pragma synchronous = FULL; vacuum; pragma wal_checkpoint(truncate)");
  } finally {
    database.close();
  }
});
