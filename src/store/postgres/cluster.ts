import { Kysely, sql } from "kysely";
import type { DomainEvent } from "../../core/events.ts";
import { type Job, jobCausedBy, keyOf } from "../jobs.ts";
import type { Database, Row, Tables } from "../tables.ts";
import { Notifications } from "./notifications.ts";
import { dialectOver } from "./pipeline.ts";
import type { ConnectionConfig } from "./pool.ts";
import { poolOf } from "./pool.ts";
import { dropOffers, dropSpentJobs, enqueue, Queue, unlockStuckJobs } from "./queue.ts";

const NOW = sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`;

/** What the hosts on one PostgreSQL database use to share it. */
export class Cluster {
  readonly queue: Queue;
  readonly notifications: Notifications;
  readonly enqueue = enqueue;
  readonly unlockStuckJobs = unlockStuckJobs;
  readonly dropSpentJobs = dropSpentJobs;
  /** A connection apart, so that a host whose others all wait for a lock is still seen to be alive. */
  readonly #db: Database;

  constructor(
    config: ConnectionConfig,
    private readonly id: string,
  ) {
    this.queue = new Queue(config, id);
    this.notifications = new Notifications(config, id);
    // The server's timeout ends a wait for a frozen host's lock, and the client's a wait for a server that is gone.
    const patience = Number(config.connectionTimeoutMillis);
    const pool = poolOf({
      ...config,
      max: 1,
      pipeline: true,
      timeouts: { ...config.timeouts, lock_timeout: Math.ceil(patience / 4) },
      query_timeout: patience,
    });
    this.#db = new Kysely<Tables>({ dialect: dialectOver(pool) });
  }

  /** Adds to a transaction the jobs that its events cause. */
  async addJobs(tx: Database, emitted: DomainEvent[]): Promise<void> {
    const jobs = new Map(emitted.flatMap((event) => jobCausedBy(event) ?? []).map((job) => [keyOf(job), job]));
    // Each takes a lock, so every transaction takes them in the same order.
    for (const key of [...jobs.keys()].sort()) await enqueue(tx, jobs.get(key) as Job);
  }

  /** Renews this host's lease, or takes it again. Returns every host, this one too. */
  async beat(host: Omit<Row<"hosts">, "id" | "expires_at">, lease: number) {
    const renewal = { ...host, expires_at: sql<number>`${NOW} + ${lease}` };
    await this.#db
      .insertInto("hosts")
      .values({ id: this.id, ...renewal })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(renewal))
      .execute();
    return this.#db.selectFrom("hosts").selectAll().select(sql<boolean>`expires_at < ${NOW}`.as("isLate")).execute();
  }

  /** Strikes a host off. Whatever it held is then there for the others to find. */
  async remove(id: string): Promise<void> {
    if (id !== this.id) {
      // If it is only frozen, it may hold locks.
      await sql`select pg_terminate_backend(pid) from pg_stat_activity
        where application_name = ${id} and usename = current_user`.execute(this.#db);
    }
    await this.#db.transaction().execute(async (tx) => {
      await tx.deleteFrom("hosts").where("id", "=", id).execute();
      await dropOffers(tx, id);
      // It may have been about to start a turn in any team.
      await enqueue(tx, { task: "tend", teamId: null });
    });
  }

  /** Becomes the leader for a job if no live host is, and says whether this host leads it. */
  async holds(duty: string): Promise<boolean> {
    const { rows } = await sql`
      insert into leases (name, host_id) values (${duty}, ${this.id})
      on conflict (name) do update set host_id = ${this.id}
      where leases.host_id = ${this.id} or leases.host_id not in (select id from hosts)
      returning name`.execute(this.#db);
    return rows.length > 0;
  }

  async close(): Promise<void> {
    await Promise.all([this.notifications.close(), this.queue.close(), this.#db.destroy()]);
  }
}
