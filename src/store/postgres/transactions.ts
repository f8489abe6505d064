import type { Dialect } from "kysely";
import type pg from "pg";
import type { DomainEvent } from "../../core/events.ts";
import { pack } from "../columns.ts";
import { type EventFeed, type LoggedEvent, numbered } from "../events.ts";
import type { Database } from "../tables.ts";
import type { BeforeCommit } from "../transaction.ts";
import { type Change, Transaction } from "../transaction.ts";
import type { Cluster } from "./cluster.ts";
import { Pipeline } from "./pipeline.ts";

const LOCK_LOG = "select pg_advisory_xact_lock(hashtext('troupe events'))";

const APPEND = `insert into events (team_id, type, data, at, id)
  select team_id, type, data, at, place + (select coalesce(max(id), 0) from events)
  from unnest($1::text[], $2::text[], $3::text[], $4::bigint[]) with ordinality as new (team_id, type, data, at, place)
  returning id`;

/** The log is locked from its numbering to the commit, against every team. So all of that is one trip to the server. */
async function commit(pipeline: Pipeline, emitted: DomainEvent[]): Promise<LoggedEvent[]> {
  if (emitted.length === 0) return pipeline.send("commit").then(() => []);
  const columns = [
    emitted.map(({ teamId }) => teamId),
    emitted.map(({ type }) => type),
    emitted.map(({ data }) => pack(data)),
    emitted.map(({ at }) => at),
  ];
  const [, { rows }] = await Promise.all([
    pipeline.send(LOCK_LOG, [], "lock_log"),
    pipeline.send<{ id: number }>(APPEND, columns, "append_events"),
    pipeline.send("commit"),
  ]);
  return numbered(emitted, rows.reduce((least, { id }) => Math.min(least, id), Infinity) - 1);
}

/** On PostgreSQL each change is a transaction, and they run side by side. */
export const concurrentTransactions =
  (
    { db, pool, dialect, cluster }: { db: Database; pool: pg.Pool; dialect: Dialect; cluster: Cluster },
    events: EventFeed,
    beforeCommit: BeforeCommit,
  ): Change =>
  async (work) => {
    const pipeline = await Pipeline.from(pool);
    const transaction = new Transaction(
      dialect,
      (query) => pipeline.inTransaction(query),
      () => pipeline.flush(),
    );
    const { db: tx, emitted } = transaction;
    try {
      pipeline.post("begin");
      const result = await work(tx, transaction.emit);
      await beforeCommit(transaction);
      await cluster.addJobs(tx, emitted);
      cluster.notifications.dropStreamedText(emitted);
      const logged = await commit(pipeline, emitted);
      transaction.end(true);
      events.publish(logged);
      if (logged.length > 0) void cluster.notifications.announceEvents(db);
      return result;
    } catch (error) {
      await pipeline.send("rollback").catch(() => {});
      transaction.end(false);
      throw error;
    } finally {
      pipeline.release();
    }
  };
