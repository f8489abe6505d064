import { rm } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { SECOND } from "../core/clock.ts";
import { turnFolders } from "../core/home.ts";
import type { BackendName } from "../core/vocabulary.ts";
import type { Attempt } from "../domain/graphs/attempts.ts";
import { inTeam } from "../domain/scope.ts";
import { recover, tend } from "../domain/turns/tending.ts";
import type { Happening } from "../store/events.ts";
import { runChore } from "./chores.ts";
import { EarlyEnd } from "./outcome.ts";
import { memberTurn, runTurn, type Seat } from "./run-turn.ts";
import type { Runtime } from "./turn.ts";

/** These cannot give anybody something to do. */
const INERT = /^(turn\.(step|text|started)|spend\.|token\.|price\.|memory\.|telegram\.|peer\.)/;

/**
 * Starts turns. It keeps no queue: whenever something happens in a team, or falls due, it asks the store who is ready.
 * An idle team costs nothing.
 */
export class Dispatcher {
  readonly #seats = new Map<string, Seat>();
  /** By attempt, or for a merge by graph, so that a graph has one merge at a time. */
  readonly #chores = new Map<string, { attempt: Attempt; abort: AbortController }>();
  readonly #timers = new Map<string, () => void>();
  /** Teams being tended, and whether something has happened since that began. */
  readonly #tending = new Map<string, { again: boolean }>();
  readonly #jobs = new Set<Promise<void>>();
  readonly #stopping = new AbortController();
  #stopListening = () => {};

  constructor(private readonly runtime: Runtime) {}

  async start(): Promise<void> {
    await rm(turnFolders(this.runtime.settings.home), { recursive: true, force: true });
    for (const id of await this.#teamIds()) await inTeam(this.runtime, id, recover);
    this.#stopListening = this.runtime.store.events.listen((event) => this.#onEvent(event));
    for (const id of await this.#teamIds()) this.#stir(id);
  }

  /** Cuts off running turns. Their mail is offered again by the next host. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#stopListening();
    for (const seat of this.#seats.values())
      seat.abort.abort(new EarlyEnd({ status: "cut-off", cause: "the host stopped" }));
    for (const { abort } of this.#chores.values()) abort.abort();
    await Promise.all(this.#jobs);
    for (const cancel of this.#timers.values()) cancel();
  }

  async #teamIds(): Promise<string[]> {
    const teams = await this.runtime.store.db
      .selectFrom("teams")
      .select("id")
      .where("archived_at", "is", null)
      .execute();
    return teams.map((team) => team.id);
  }

  #onEvent({ teamId, type, data }: Happening): void {
    if (type === "turn.ended") {
      // The store has ended the turn, by an interrupt or a removal. Whatever is still running for it must stop.
      const seat = this.#seats.get(`${teamId}/${data.member}`);
      const status = data.status === "interrupted" ? "interrupted" : "suspended";
      if (seat && seat.turnId === data.turnId) seat.abort.abort(new EarlyEnd({ status, cause: String(data.cause) }));
    }
    if (INERT.test(type)) return;
    if (teamId) this.#stir(teamId);
    else {
      this.#track(async () => {
        for (const id of await this.#teamIds()) this.#stir(id);
      });
    }
  }

  #stir(teamId: string): void {
    const current = this.#tending.get(teamId);
    if (current) current.again = true;
    if (current || this.#stopping.signal.aborted) return;
    const pass = { again: true };
    this.#tending.set(teamId, pass);
    this.#track(async () => {
      try {
        while (pass.again && !this.#stopping.signal.aborted) {
          await setImmediate();
          pass.again = false;
          const { ready, chores, dueAt } = await inTeam(this.runtime, teamId, tend);
          this.#stirAt(teamId, dueAt);
          for (const { name, backend } of ready) this.#seat(teamId, name, backend);
          this.#attendTo(teamId, chores);
        }
      } finally {
        this.#tending.delete(teamId);
      }
    }, teamId);
  }

  #stirAt(teamId: string, time: number): void {
    this.#timers.get(teamId)?.();
    this.#timers.delete(teamId);
    if (time !== Infinity)
      this.#timers.set(
        teamId,
        this.runtime.clock.at(time, () => this.#stir(teamId)),
      );
  }

  #seat(teamId: string, member: string, backend: BackendName): void {
    const key = `${teamId}/${member}`;
    if (this.#seats.has(key) || this.#stopping.signal.aborted) return;
    const seat: Seat = { teamId, member, backend, abort: new AbortController() };
    this.#seats.set(key, seat);
    this.#track(async () => {
      try {
        await runTurn(this.runtime, seat, memberTurn(member), this.#stopping.signal);
      } finally {
        this.#seats.delete(key);
      }
      this.#stir(teamId);
    }, teamId);
  }

  /** Starts the chores that are due, and stops those that no longer are. */
  #attendTo(teamId: string, due: Attempt[]): void {
    for (const { attempt, abort } of this.#chores.values()) {
      if (attempt.team_id === teamId && !due.some(({ id }) => id === attempt.id)) abort.abort();
    }
    for (const attempt of due) {
      const key = attempt.stage === "merging" ? attempt.graph_id : attempt.id;
      if (this.#chores.has(key) || this.#stopping.signal.aborted) continue;
      const abort = new AbortController();
      this.#chores.set(key, { attempt, abort });
      this.#track(async () => {
        await runChore(this.runtime, attempt, abort.signal).finally(() => this.#chores.delete(key));
        this.#stir(teamId);
      }, teamId);
    }
  }

  /** Runs a job that `stop` will wait for. If it fails, its team is looked at again shortly. */
  #track(job: () => Promise<void>, teamId?: string): void {
    const running = job()
      .catch((error) => {
        if (this.#stopping.signal.aborted) return;
        this.runtime.log.error({ err: error, teamId }, "dispatch failed");
        if (teamId) this.#stirAt(teamId, this.runtime.clock.now() + SECOND);
      })
      .finally(() => this.#jobs.delete(running));
    this.#jobs.add(running);
  }
}
