import { setImmediate } from "node:timers/promises";
import { SECOND } from "../../core/clock.ts";
import { type Job, jobCausedBy, keyOf } from "../../store/jobs.ts";
import type { Cluster } from "../../store/postgres/cluster.ts";
import type { Workers } from "../../store/postgres/queue.ts";
import type { Runtime } from "../turns/turn.ts";

/** Each returns when it should run again, even if nothing happens. */
export type Tasks = { [Task in Job["task"]]?: (job: Extract<Job, { task: Task }>) => Promise<number | undefined> };

/**
 * Runs the jobs that changes cause. On PostgreSQL they are graphile-worker's, and any host may get them. A SQLite store has
 * one host, which hears every event and looks at everything when it starts, so there they need not be stored.
 */
export class JobRunner {
  readonly #timers = new Map<string, { at: number; cancel(): void }>();
  /** On SQLite: the jobs under way, and whether each has been asked for again since it began. */
  readonly #passes = new Map<string, { again: boolean }>();
  readonly #running = new Set<Promise<unknown>>();
  /** On PostgreSQL: the jobs that workers have brought. */
  readonly #performing = new Set<Promise<unknown>>();
  #tasks: Tasks = {};
  #workers: Workers | undefined;
  #isStopped = false;
  /** A worker that outlasts the stop may still bring a job, which must then go back to the queue for another host. */
  #refusesJobs = false;
  #stopListening = () => {};

  constructor(private readonly runtime: Runtime) {}

  async start(tasks: Tasks): Promise<void> {
    const { events, cluster } = this.runtime.store;
    this.#tasks = tasks;
    if (cluster) return this.#track(this.#hire(cluster));
    this.#stopListening = events.listen((event) => {
      const job = jobCausedBy(event);
      if (job) this.wake(job);
    });
    this.#wakeEverything();
  }

  /** Workers that have lost the database are slow to listen to it again, so they are replaced. */
  async repair(cluster: Cluster, { wasCutOff }: { wasCutOff: boolean }): Promise<void> {
    // While there are none, the first are still on their way.
    const old = this.#workers;
    if (!old || this.#isStopped || (old.isAlive && !wasCutOff)) return;
    await this.#track(old.stop().then(() => this.#hire(cluster)));
  }

  wake(job: Job): void {
    const { cluster, db } = this.runtime.store;
    if (this.#isStopped || !this.#tasks[job.task]) return;
    this.#track(cluster ? cluster.enqueue(db, job) : this.#runHere(job)).catch((error) => this.#failed(job, error));
  }

  /** The stored timer outlives this host. Its own is there because it is on time, where a worker polls. */
  schedule(job: Job, at: number): void {
    const { cluster, db } = this.runtime.store;
    if (this.#wakeAt(job, at) && cluster)
      this.#track(cluster.enqueue(db, job, at)).catch((error) => this.#failed(job, error));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#stopListening();
    await Promise.allSettled(this.#running);
    await this.#workers?.stop();
    this.#refusesJobs = true;
    await Promise.allSettled([...this.#performing, ...this.#running]);
    for (const { cancel } of this.#timers.values()) cancel();
  }

  async #hire(cluster: Cluster): Promise<void> {
    this.#workers = await cluster.queue.work(Object.keys(this.#tasks) as Job["task"][], (job) =>
      this.#refusesJobs
        ? Promise.reject(new Error("The host has stopped."))
        : this.#track(this.#perform(job), this.#performing),
    );
    this.#wakeEverything();
  }

  #wakeEverything(): void {
    for (const job of [{ task: "tend", teamId: null }, { task: "telegram" }, { task: "prune" }] as const)
      this.wake(job);
  }

  async #runHere(job: Job): Promise<void> {
    const key = keyOf(job);
    const pass = this.#passes.get(key);
    if (pass) {
      pass.again = true;
      return;
    }
    const own = { again: true };
    this.#passes.set(key, own);
    while (own.again && !this.#isStopped) {
      await setImmediate();
      own.again = false;
      await this.#perform(job);
    }
    this.#passes.delete(key);
  }

  async #perform(job: Job): Promise<void> {
    try {
      const at = await (this.#tasks[job.task] as (job: Job) => Promise<number | undefined>)(job);
      if (at !== undefined) this.schedule(job, at);
    } catch (error) {
      this.#failed(job, error);
    }
  }

  #failed(job: Job, err: unknown): void {
    if (this.#isStopped) return;
    this.runtime.log.error({ err, job }, "a job failed, and will be tried again");
    this.#wakeAt(job, this.runtime.clock.now() + SECOND);
  }

  /** Keeps only the earliest time for a job, which will ask for the next when it runs. Returns whether this is it. */
  #wakeAt(job: Job, at: number): boolean {
    const key = keyOf(job);
    const timer = this.#timers.get(key);
    if (this.#isStopped || at >= (timer?.at ?? Infinity)) return false;
    timer?.cancel();
    const cancel = this.runtime.clock.at(at, () => {
      this.#timers.delete(key);
      this.wake(job);
    });
    this.#timers.set(key, { at, cancel });
    return true;
  }

  #track(work: Promise<void>, among = this.#running): Promise<void> {
    among.add(work);
    return work.finally(() => among.delete(work));
  }
}
