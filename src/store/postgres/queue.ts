import { setTimeout } from "node:timers/promises";
import type { RunnerOptions } from "graphile-worker";
import { sql } from "kysely";
import type pg from "pg";
import { iso, SECOND } from "../../core/clock.ts";
import { pack } from "../columns.ts";
import { type Job, keyOf } from "../jobs.ts";
import { prepared } from "../prepared.ts";
import type { Database } from "../tables.ts";
import type { ConnectionConfig } from "./pool.ts";
import { poolOf, unavailable } from "./pool.ts";

/** A job only looks for work and starts it, so a few workers keep up with any number of turns. */
const WORKERS = 4;

/**
 * graphile-worker's own stop can take minutes after an outage, since it waits out its retries. Once it has failed to record a
 * job, it may never end. A job that it leaves locked is freed by `unlockStuckJobs`.
 */
const STOP_PATIENCE = 2 * SECOND;

const offersTo = (host: string) => `offer:${host}`;

/** graphile-worker adds nothing if a worker takes the job with that key at that very moment, so then one is added with none. */
const addJob = prepared((_, task: string, job: string, queue: string | null, at: string | null, key: string) => {
  const add = (as: string | null) =>
    sql`(select id from graphile_worker.add_job(${task}, ${job}::json, ${queue}, ${at}, job_key => ${as}))`;
  return sql`select coalesce(${add(key)}, ${add(null)})`;
});

/** With `at`, the job is a timer. */
export async function enqueue(db: Database, job: Job, at?: number): Promise<void> {
  const task = job.task === "offer" ? offersTo(job.host) : job.task;
  const queue = job.task === "telegram" ? job.task : null;
  await addJob(db, task, pack(job), queue, at === undefined ? null : iso(at), `${keyOf(job)}@${at ?? "now"}`);
}

/** No job takes a lease's time. One that is locked for so long is a dead host's, or was taken as a connection broke. */
export const unlockStuckJobs = (db: Database, lease: number) =>
  sql`select graphile_worker.force_unlock_workers(array(
    select distinct locked_by from graphile_worker.jobs where locked_at < now() - ${lease} * interval '1 ms'))`.execute(
    db,
  );

/** Adding a job with the key of a running one uses up that one's tries. If its host then dies, nothing else ever removes it. */
export const dropSpentJobs = (db: Database) =>
  sql`select graphile_worker.complete_jobs(array(
    select id from graphile_worker.jobs where attempts >= max_attempts and locked_at is null))`.execute(db);

export const dropOffers = (db: Database, host: string) =>
  sql`select graphile_worker.complete_jobs(array(
    select id from graphile_worker.jobs where task_identifier = ${offersTo(host)}))`.execute(db);

export interface Workers {
  /** They give up when they cannot record that a job is done. */
  isAlive: boolean;
  /** It does not wait long, so a job may still be running afterwards. */
  stop(): Promise<void>;
}

type Lend = Parameters<pg.Pool["connect"]>[0];

/** graphile-worker gives its listening connection back twice if that breaks as it stops, and a pool throws at the second. */
function forgiving(pool: pg.Pool): pg.Pool {
  const connect = pool.connect.bind(pool);
  const lendOnce = (lend: Lend) =>
    connect((error, client, release) => {
      const unused = [release];
      lend(error, client, (broken) => unused.pop()?.(broken));
    });
  return Object.assign(pool, { connect: (lend?: Lend) => (lend ? lendOnce(lend) : connect()) });
}

/** The side of graphile-worker that runs jobs. Adding one is plain SQL, and needs none of this. */
export class Queue {
  readonly #pool: pg.Pool;

  constructor(
    config: ConnectionConfig,
    private readonly host: string,
  ) {
    this.#pool = forgiving(poolOf({ ...config, max: WORKERS + 2 }));
  }

  async install(): Promise<void> {
    const { runMigrations, options } = await this.#load();
    await runMigrations(options).catch(unavailable);
  }

  async work(tasks: Job["task"][], perform: (job: Job) => Promise<void>): Promise<Workers> {
    const { run, options } = await this.#load();
    const names = tasks.map((task) => (task === "offer" ? offersTo(this.host) : task));
    const runner = await run({
      ...options,
      taskList: Object.fromEntries(names.map((name) => [name, (payload: unknown) => perform(payload as Job)])),
      parsedCronItems: [],
      noHandleSignals: true,
      concurrency: WORKERS,
      // Unless completions are batched, one that fails is an unhandled rejection.
      preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
    }).catch(unavailable);
    const workers: Workers = {
      isAlive: true,
      stop: () => Promise.race([runner.stop().catch(() => {}), setTimeout(STOP_PATIENCE, undefined, { ref: false })]),
    };
    const giveUp = () => Object.assign(workers, { isAlive: false });
    runner.events.once("pool:gracefulShutdown", giveUp);
    runner.promise.then(giveUp, giveUp);
    return workers;
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #load() {
    const { run, runMigrations, Logger } = await import("graphile-worker");
    // It would log every job. A job's own failure is logged by the host.
    const options: RunnerOptions = { pgPool: this.#pool, logger: new Logger(() => () => {}) };
    return { run, runMigrations, options };
  }
}
