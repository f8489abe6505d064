import type { Clock } from "../../core/clock.ts";
import type { Settings } from "../../core/settings.ts";
import type { BackendName } from "../../core/vocabulary.ts";
import { prepared, theOne } from "../../store/prepared.ts";
import type { Store } from "../../store/store.ts";
import type { Database, Row } from "../../store/tables.ts";

/** One question to a model, on the host's own account. */
export interface Errand {
  teamId: string;
  topic: string;
  backend: BackendName;
  model: string | null;
  instructions: string;
  prompt: string;
}

export interface Services {
  store: Store;
  clock: Clock;
  settings: Settings;
  /** Gives nothing while no embedding model is answering. */
  embedQuery?(query: string): Promise<number[] | undefined>;
  /** Only a running host has it. It refuses, with the cause, if no answer can be had. */
  consult?(errand: Errand, signal?: AbortSignal): Promise<string>;
}

export type Team = Row<"teams">;

type EventType =
  | `team.${"created" | "updated" | "archived" | "restored" | "stopped" | "resumed"}`
  | `member.${"added" | "updated" | "retired" | "stopped" | "resumed"}`
  | `message.${"posted" | "released" | "discarded"}`
  | `approval.${"opened" | "closed" | "updated"}`
  | `turn.${"started" | "step" | "ended"}`
  | `${"ask" | "mail" | "topic" | "contract" | "profile" | "token" | "spend" | "price"}.updated`
  | `${"memory" | "proposal" | "decision" | "session" | "skill" | "task" | "graph" | "schedule" | "telegram" | "peer"}.updated`;

/** What a rule needs in order to read and change the store. */
export interface HostScope {
  tx: Database;
  now: number;
  hostId: string | null;
  settings: Settings;
  announce(type: EventType, data: Record<string, unknown>, teamId?: string): void;
}

export interface Scope extends HostScope {
  /** As it was when the change began, but for `last_seq` and `exchanges`, which are kept current. */
  team: Team;
}

export function inHost<T>({ store, clock, settings }: Services, work: (scope: HostScope) => Promise<T>): Promise<T> {
  return store.change((tx, log) => {
    const now = clock.now();
    const announce: HostScope["announce"] = (type, data, teamId) =>
      log({ teamId: teamId ?? null, type, data, at: now });
    return work({ tx, now, hostId: store.hostId, settings, announce });
  });
}

const teamWith = (db: Database, id: string) => db.selectFrom("teams").selectAll().where("id", "=", id);
export const teamRow = prepared(teamWith);
const lockedTeam = prepared((db, id: string) => teamWith(db, id).forNoKeyUpdate());

/** Changes to one team run one at a time, under a lock on its row, so no rule has to think about races. */
export function inTeam<T>(services: Services, teamId: string, work: (scope: Scope) => Promise<T>): Promise<T> {
  return inHost(services, async (scope) => {
    const lock = services.store.engine === "postgres" ? lockedTeam : teamRow;
    return work(withTeam(scope, await theOne(lock(scope.tx, teamId))));
  });
}

export const withTeam = ({ tx, now, hostId, settings, announce }: HostScope, team: Team): Scope => ({
  tx,
  now,
  hostId,
  settings,
  team,
  announce: (type, data) => announce(type, data, team.id),
});

/** Takes no lock and can announce nothing. */
export function reading({ store, clock, settings }: Services): HostScope {
  const announce = (type: string) => {
    throw new Error(`${type} was announced outside a transaction`);
  };
  return { tx: store.db, now: clock.now(), hostId: store.hostId, settings, announce };
}
