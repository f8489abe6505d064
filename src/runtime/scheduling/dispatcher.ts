import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { SECOND } from "../../core/clock.ts";
import { TeamDeleted, teamTransaction } from "../../domain/kernel/context.ts";
import { leaseOf } from "../../domain/tasks/graphs/step-leases.ts";
import { openTeamIds } from "../../domain/teams/teams.ts";
import { reconcileTeam } from "../../domain/workflows/reconcile-team.ts";
import type { DomainEvent } from "../../store/events.ts";
import type { Job, Offer } from "../../store/jobs.ts";
import { runAttemptStep } from "../attempts/step-runner.ts";
import { EarlyEnd } from "../turns/early-end.ts";
import type { Runtime } from "../turns/turn.ts";
import type { ActiveTurn } from "../turns/turn-runner.ts";
import { memberTurn, runTurn } from "../turns/turn-runner.ts";
import { ownShare } from "./host-share.ts";

interface Underway {
  teamId: string;
  /** It was found ready again before it had ended, so its team needs another look when it does. */
  isDueAgain?: boolean;
}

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
    private readonly wake: (job: Job) => void,
  ) {
    setMaxListeners(0, this.#stopping.signal);
    this.#stopListening = runtime.store.events.listen((event) => this.#onEvent(event));
  }

  /** Starts what is ready in a team, or with null has every team looked at. Returns when something next falls due. */
  async reconcile(teamId: string | null, offer?: Offer): Promise<number | undefined> {
    const { cluster, db } = this.runtime.store;
    if (teamId === null) {
      for (const id of await openTeamIds(db)) this.wake({ task: "tend", teamId: id });
      return undefined;
    }
    const work = await teamTransaction(this.runtime, teamId, async (context) => {
      const readyWork = await reconcileTeam(context);
      return cluster ? ownShare(context, cluster, readyWork, offer) : readyWork;
    }).catch((error) => (error instanceof TeamDeleted ? undefined : Promise.reject(error)));
    // A timer can outlive its team.
    if (!work) return undefined;
    const { ready, dueSteps, dueAt } = work;
    const { signal } = this.#stopping;
    for (const { name: member, backend } of ready) {
      const activeTurn = { teamId, member, backend, abort: new AbortController() };
      this.#start(this.#turns, `${teamId}/${member}`, activeTurn, () =>
        runTurn(this.runtime, activeTurn, memberTurn(member), signal),
      );
    }
    for (const attempt of dueSteps)
      this.#start(this.#steps, leaseOf(attempt), { teamId }, () => runAttemptStep(this.runtime, attempt, signal));
    return offer ? undefined : dueAt;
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

  /** Any host can end a turn in the store. Whatever is still running for it here must then stop. */
  #onEvent({ teamId, type, data }: DomainEvent): void {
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
    if (earlier || this.runtime.isDraining) return;
    underway.set(key, work);
    this.#track(work.teamId, async () => {
      await run().finally(() => underway.delete(key));
      if (work.isDueAgain) this.wake({ task: "tend", teamId: work.teamId });
    });
  }

  /** Runs work that `stop` will wait for. If it fails, its team is looked at again shortly. */
  #track(teamId: string, work: () => Promise<void>): void {
    const running = work()
      .catch(async (err) => {
        if (this.runtime.isDraining) return;
        this.runtime.log.error({ err, teamId }, "dispatch failed");
        await setTimeout(SECOND);
        this.wake({ task: "tend", teamId });
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }
}

const hostStopped = () => new EarlyEnd({ status: "cut-off", cause: "the host stopped" });
