import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { SECOND } from "../../core/clock.ts";
import { StoreFailure } from "../../core/errors.ts";
import type { DomainEvent } from "../../core/events.ts";
import type { Semaphore } from "../../core/semaphore.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { joinTeam, TeamDeleted, teamTransaction } from "../../domain/kernel/context.ts";
import { leaseOf } from "../../domain/tasks/graphs/step-leases.ts";
import type { Member } from "../../domain/teams/members.ts";
import { openTeamIds } from "../../domain/teams/teams.ts";
import type { ReadyWork } from "../../domain/workflows/reconcile-team.ts";
import { readAheadOfReconciling, reconcileTeam } from "../../domain/workflows/reconcile-team.ts";
import type { Offer } from "../../store/jobs.ts";
import { jobCausedBy } from "../../store/jobs.ts";
import type { Transaction } from "../../store/transaction.ts";
import { runAttemptStep } from "../attempts/step-runner.ts";
import { EarlyEnd } from "../turns/early-end.ts";
import type { Runtime, Turn } from "../turns/turn.ts";
import type { ActiveTurn } from "../turns/turn-runner.ts";
import { memberTurn, runTurn, slotsFor } from "../turns/turn-runner.ts";
import { offerOverflow, ownShare } from "./host-share.ts";
import type { JobRunner } from "./job-runner.ts";

interface Underway {
  teamId: string;
  /** It was found ready again before it had ended, so its team needs another look when it does. */
  isDueAgain?: boolean;
  /** Resolves once nothing of it is running. */
  done?: Promise<unknown>;
}

/** A change is not answered until the turns that it begins have their context, so any more are begun afterwards. */
const MOST_BEGUN_WITHIN = 4;

const endsTurnEarly = ({ type, data }: DomainEvent) => type === "turn.ended" && data.status !== "completed";

const keyOf = ({ team_id, name }: Member) => `${team_id}/${name}`;

/**
 * Starts turns and attempts' steps. It keeps no queue: whenever something happens in a team, or falls due, it asks the store what
 * is ready. An idle team costs nothing.
 */
export class Dispatcher {
  readonly #turns = new Map<string, Underway & ActiveTurn>();
  readonly #steps = new Map<string, Underway>();
  readonly #running = new Set<Promise<void>>();
  readonly #stopping = new AbortController();
  readonly #stopListening: () => void;

  constructor(
    private readonly runtime: Runtime,
    private readonly jobs: JobRunner,
  ) {
    setMaxListeners(0, this.#stopping.signal);
    this.#stopListening = runtime.store.events.listen((event) => this.#onEvent(event));
  }

  /** Starts what is ready in a team, or with null has every team looked at. Returns when something next falls due. */
  async reconcile(teamId: string | null, offer?: Offer): Promise<number | undefined> {
    if (teamId === null) {
      for (const id of await openTeamIds(this.runtime.store.db)) this.#lookAgain(id);
      return undefined;
    }
    // A timer can outlive its team.
    const work = await teamTransaction(this.runtime, teamId, (context) => this.#findWork(context, offer)).catch(
      (error) => (error instanceof TeamDeleted ? undefined : Promise.reject(error)),
    );
    if (work) this.#startAll(teamId, work);
    return offer ? undefined : work?.dueAt;
  }

  /**
   * Does the job that a transaction's events would cause as a last part of it, and begins the turns that there is room for.
   * That spares a job and a commit. If it fails, the transaction goes on without it, and the job is left.
   */
  async reconcileWithin(transaction: Transaction): Promise<void> {
    for (const teamId of transaction.lockedTeams) {
      const causes = transaction.emitted.filter(
        (event) => event.teamId === teamId && jobCausedBy(event)?.task === "tend",
      );
      // The host that was running a turn which has been ended early needs time to hear of it, and to save its conversation.
      if (causes.length === 0 || causes.some(endsTurnEarly) || this.runtime.isDraining) continue;
      const found = await transaction
        .withSavepoint(() => this.#beginWithin(transaction, teamId, causes))
        .catch((err) => {
          if (err instanceof StoreFailure) throw err;
          this.runtime.log.error({ err, teamId }, "could not reconcile a team within a change");
        });
      if (!found) continue;
      for (const event of causes) event.isTended = true;
      for (const input of found.begun) this.#runBegun(input, transaction);
      void transaction.committed.then((isCommitted) => {
        // It may have gone through all the same, and it has left no job.
        if (!isCommitted) return this.#lookAgain(teamId);
        this.#startAll(teamId, found);
        this.jobs.schedule({ task: "tend", teamId }, found.dueAt);
      });
    }
  }

  /** Starts nothing more, and gives what is running this long to finish. */
  async drain(patience: number): Promise<void> {
    this.runtime.isDraining = true;
    for (const activeTurn of this.#turns.values()) if (!activeTurn.turnId) activeTurn.abort.abort(hostStopped());
    const done = new AbortController();
    await Promise.race([Promise.all(this.#running), setTimeout(patience, undefined, { signal: done.signal })]);
    done.abort();
  }

  /** Cuts off what is still running. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#stopListening();
    for (const { abort } of this.#turns.values()) abort.abort(hostStopped());
    await Promise.all(this.#running);
  }

  async #findWork(context: TeamContext, offer?: Offer): Promise<ReadyWork> {
    const { cluster } = this.runtime.store;
    const readyWork = await reconcileTeam(context);
    if (!cluster) return readyWork;
    const share = await ownShare(context, cluster, readyWork, offer);
    // Those that are queued here have been offered already.
    const fresh = share.ready.filter((member) => offer || !this.#turns.has(keyOf(member)));
    await offerOverflow(context, cluster, this.#byRoom(fresh).waiting, offer);
    return share;
  }

  #byRoom(members: Member[]): { admitted: Member[]; waiting: Member[] } {
    const taken = new Map<Semaphore, number>();
    const admitted = members.filter(({ backend }) => {
      const slots = slotsFor(this.runtime, backend);
      if (slots.some((slot) => slot.free <= (taken.get(slot) ?? 0))) return false;
      for (const slot of slots) taken.set(slot, (taken.get(slot) ?? 0) + 1);
      return true;
    });
    return { admitted, waiting: members.filter((member) => !admitted.includes(member)) };
  }

  async #beginWithin(transaction: Transaction, teamId: string, causes: DomainEvent[]) {
    const context = await joinTeam(this.runtime, transaction, teamId, (tx) => readAheadOfReconciling(tx, teamId));
    if (!context) return undefined;
    const finishing = this.#releaseCompleted(causes);
    const work = await this.#findWork(context);
    const free = work.ready.filter((member) => finishing.has(keyOf(member)) || !this.#turns.has(keyOf(member)));
    const first = this.#byRoom(free).admitted.slice(0, MOST_BEGUN_WITHIN);
    const begun: Turn["input"][] = [];
    for (const { name } of first) {
      const input = await memberTurn(name).begin(context);
      if (input) begun.push(input);
    }
    return { ...work, ready: work.ready.filter((member) => !first.includes(member)), begun };
  }

  /** A turn that these events complete has only tidying left to do, so its slot can go to the next. Returns their keys. */
  #releaseCompleted(events: DomainEvent[]): Set<string> {
    const keys = new Set<string>();
    for (const { teamId, type, data } of events) {
      if (type !== "turn.ended" || data.status !== "completed") continue;
      const key = `${teamId}/${data.member}`;
      this.#turns.get(key)?.permit?.release();
      keys.add(key);
    }
    return keys;
  }

  #runBegun(input: Turn["input"], { committed }: Transaction): void {
    const { team_id: teamId, name: member, backend } = input.member;
    const key = keyOf(input.member);
    const earlier = this.#turns.get(key);
    // One with no turn was queued while this transaction ran, and has nothing left to begin.
    if (earlier && !earlier.turnId) earlier.abort.abort(overtaken());
    const begun = Promise.all([committed, earlier?.done]).then(([isCommitted]) => {
      if (!isCommitted) throw new StoreFailure("The change that began a turn was not committed.");
      return input;
    });
    const activeTurn = { teamId, member, backend, abort: new AbortController(), turnId: input.turn.id };
    // It is waited for once the turn has its slot, which may be after it has failed.
    begun.catch(() => {});
    this.#run(this.#turns, key, activeTurn, () =>
      runTurn(this.runtime, activeTurn, { ...memberTurn(member), begun }, this.#stopping.signal),
    );
  }

  #startAll(teamId: string, { ready, dueSteps }: ReadyWork): void {
    const { signal } = this.#stopping;
    for (const member of ready) {
      const activeTurn = { teamId, member: member.name, backend: member.backend, abort: new AbortController() };
      this.#start(this.#turns, keyOf(member), activeTurn, () =>
        runTurn(this.runtime, activeTurn, memberTurn(member.name), signal),
      );
    }
    for (const attempt of dueSteps)
      this.#start(this.#steps, leaseOf(attempt), { teamId }, () => runAttemptStep(this.runtime, attempt, signal));
  }

  #lookAgain(teamId: string): void {
    this.jobs.wake({ task: "tend", teamId });
  }

  /** Any host can end a turn in the store. Whatever is still running for it here must then stop. */
  #onEvent({ teamId, type, data }: DomainEvent): void {
    if (type === "turn.started") {
      // While it stays in the queue here, the member's later mail would be offered to no other host.
      const queued = this.#turns.get(`${teamId}/${data.member}`);
      if (queued && !queued.turnId && !queued.permit?.isHeld) queued.abort.abort(overtaken());
    }
    if (type !== "turn.ended" || data.status === "completed") return;
    const activeTurn = this.#turns.get(`${teamId}/${data.member}`);
    if (activeTurn?.turnId !== data.turnId) return;
    const status = data.status === "interrupted" ? "interrupted" : "suspended";
    activeTurn.abort.abort(new EarlyEnd({ status, cause: String(data.cause) }));
  }

  #start<Work extends Underway>(
    underway: Map<string, Work>,
    key: string,
    work: Work,
    run: () => Promise<unknown>,
  ): void {
    const earlier = underway.get(key);
    if (earlier) earlier.isDueAgain = true;
    else if (!this.runtime.isDraining) this.#run(underway, key, work, run);
  }

  /** Runs work that `stop` will wait for. If it fails, its team is looked at again shortly. */
  #run<Work extends Underway>(underway: Map<string, Work>, key: string, work: Work, run: () => Promise<unknown>): void {
    const { teamId } = work;
    underway.set(key, work);
    const ended = run().finally(() => underway.get(key) === work && underway.delete(key));
    work.done = ended.catch(() => {});
    const running = ended
      .then(() => void (work.isDueAgain && this.#lookAgain(teamId)))
      .catch(async (err) => {
        if (this.runtime.isDraining) return;
        if (!(err instanceof EarlyEnd)) {
          this.runtime.log.error({ err, teamId }, "dispatch failed");
          await setTimeout(SECOND);
        }
        this.#lookAgain(teamId);
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }
}

const hostStopped = () => new EarlyEnd({ status: "cut-off", cause: "the host stopped" });
const overtaken = () => new EarlyEnd({ status: "cut-off", cause: "another turn took its mail" });
