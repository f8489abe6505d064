import { rm } from "node:fs/promises";
import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import { isRunning, turnFolders } from "../../core/home.ts";
import { teamTransaction } from "../../domain/kernel/context.ts";
import { openTeamIds } from "../../domain/teams/teams.ts";
import { recoverOnStart, settleOrphans, teamsWithOrphans } from "../../domain/workflows/crash-recovery.ts";
import type { Cluster } from "../../store/postgres/cluster.ts";
import type { Runtime } from "../turns/turn.ts";
import type { JobRunner } from "./job-runner.ts";

const BEATS_A_LEASE = 5;

/** A host's place among the others: it shows that it is alive, and takes over from those that no longer do. */
export class ClusterMembership {
  readonly #leaving = new AbortController();
  /** What this host would do if no other did, and how to tell it whether it should. */
  readonly #leaderJobs = new Map<string, (isLeading: boolean) => void>();
  #beating: Promise<void> | undefined;
  #upkeep: Promise<void> | undefined;
  #wasCutOff = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly jobs: JobRunner,
  ) {}

  async join(): Promise<void> {
    const { runtime } = this;
    const { cluster, db } = runtime.store;
    const others = cluster ? await this.#beat(cluster, { mayRemove: true }) : 0;
    if (cluster) this.#beating = this.#keepBeating(cluster);
    if (others === 0) await rm(turnFolders(runtime.settings.home), { recursive: true, force: true });
    for (const id of await openTeamIds(db))
      await teamTransaction(runtime, id, (context) => recoverOnStart(context, others === 0));
  }

  /** For work that one host does at a time. `tell` is called again and again with whether it is this one. */
  runAsLeader(duty: string, tell: (isLeading: boolean) => void): void {
    this.#leaderJobs.set(duty, tell);
    if (!this.runtime.store.cluster) tell(true);
  }

  /** Claims the work that has no leader now, and not at the next beat. */
  async claimLeadership(): Promise<void> {
    const { cluster } = this.runtime.store;
    if (cluster) await this.#beat(cluster, { mayRemove: false });
  }

  /** Hands over whatever is still running, as if this host had died. If the store is down, the others will find out. */
  async leave(): Promise<void> {
    const { store, log } = this.runtime;
    this.#leaving.abort();
    await this.#beating;
    await this.#upkeep;
    try {
      await store.cluster?.remove(store.hostId ?? "");
      await this.#adoptOrphans();
    } catch (err) {
      log.warn({ err }, "could not hand over");
    }
  }

  /** Returns how many other hosts are up. */
  async #beat(cluster: Cluster, { mayRemove }: { mayRemove: boolean }): Promise<number> {
    const { store, settings, log } = this.runtime;
    const own = { machine: hostname(), home: settings.home, pid: process.pid };
    const others = (await cluster.beat(own, settings.lease)).filter(({ id }) => id !== store.hostId);
    // A host that was started from this very folder can be seen to be dead, with no wait for its lease.
    const gone = others.filter(
      ({ isLate, machine, home, pid }) =>
        (isLate && mayRemove) || (machine === own.machine && home === own.home && !isRunning(pid)),
    );
    for (const host of gone) {
      log.warn({ host: host.id, machine: host.machine }, "taking over from a host that is gone");
      await cluster.remove(host.id);
    }
    for (const [duty, tell] of this.#leaderJobs) tell(await cluster.holds(duty));
    return others.length - gone.length;
  }

  async #keepBeating(cluster: Cluster): Promise<void> {
    const { settings, log } = this.runtime;
    const { signal } = this.#leaving;
    let [lastBeat, steadySince] = [Date.now(), 0];
    while (await setTimeout(settings.lease / BEATS_A_LEASE, true, { signal }).catch(() => false)) {
      try {
        // After an outage every host is late, so each gives the others time to come back.
        if (Date.now() - lastBeat > settings.lease / 2) [steadySince, this.#wasCutOff] = [Date.now(), true];
        await this.#beat(cluster, { mayRemove: Date.now() - steadySince > settings.lease / 2 });
        lastBeat = Date.now();
        // Apart from the beat, which must go on while this waits for a team's lock.
        this.#upkeep ??= this.#keepUp(cluster);
      } catch (err) {
        log.warn({ err }, "could not renew this host's lease");
        this.#wasCutOff = true;
        for (const tell of this.#leaderJobs.values()) tell(false);
      }
    }
  }

  async #keepUp(cluster: Cluster): Promise<void> {
    const wasCutOff = this.#wasCutOff;
    this.#wasCutOff = false;
    try {
      await this.jobs.repair(cluster, { wasCutOff });
      await cluster.unlockStuckJobs(this.runtime.store.db, this.runtime.settings.lease);
      await this.#adoptOrphans();
    } catch (err) {
      this.runtime.log.warn({ err }, "could not look for work that was left behind");
      this.#wasCutOff = true;
    } finally {
      this.#upkeep = undefined;
    }
  }

  async #adoptOrphans(): Promise<void> {
    for (const id of await teamsWithOrphans(this.runtime.store.db))
      await teamTransaction(this.runtime, id, settleOrphans);
  }
}
