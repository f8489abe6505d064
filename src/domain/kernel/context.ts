import type { Clock } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { EventPayloads, EventType } from "../../core/events.ts";
import type { Settings } from "../../core/settings.ts";
import type { BackendName } from "../../core/vocabulary.ts";
import type { DomainEvent } from "../../store/events.ts";
import { prepared } from "../../store/prepared.ts";
import type { Store } from "../../store/store.ts";
import type { Database, Row } from "../../store/tables.ts";

/** One question to a model, on the host's own account. */
export interface HostModelCall {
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
  callHostModel?(modelCall: HostModelCall, signal?: AbortSignal): Promise<string>;
}

export type Team = Row<"teams">;

/** What a rule needs in order to read and change the store. */
export interface HostContext {
  tx: Database;
  now: number;
  hostId: string | null;
  settings: Settings;
  emit<Type extends EventType>(type: Type, data: EventPayloads[Type], teamId?: string): void;
}

export interface TeamContext extends HostContext {
  /** As it was when the change began, but for `last_seq` and `exchanges`, which are kept current. */
  team: Team;
}

export function hostTransaction<T>(
  { store, clock, settings }: Services,
  work: (context: HostContext) => Promise<T>,
): Promise<T> {
  return store.change((tx, log) => {
    const now = clock.now();
    const emit: HostContext["emit"] = (type, data, teamId) =>
      log({ teamId: teamId ?? null, type, data, at: now } as DomainEvent);
    return work({ tx, now, hostId: store.hostId, settings, emit });
  });
}

const teamWith = (db: Database, id: string) => db.selectFrom("teams").selectAll().where("id", "=", id);
export const teamRow = prepared(teamWith);
const lockedTeam = prepared((db, id: string) => teamWith(db, id).forNoKeyUpdate());

export class TeamDeleted extends Refusal {
  constructor() {
    super("not-found", "The team has been deleted.");
  }
}

/** Changes to one team run one at a time, under a lock on its row, so no rule has to think about races. */
export function teamTransaction<T>(
  services: Services,
  teamId: string,
  work: (context: TeamContext) => Promise<T>,
): Promise<T> {
  return hostTransaction(services, async (context) => {
    const lock = services.store.engine === "postgres" ? lockedTeam : teamRow;
    const [team] = await lock(context.tx, teamId);
    if (!team) throw new TeamDeleted();
    return work(withTeam(context, team));
  });
}

export const withTeam = ({ tx, now, hostId, settings, emit }: HostContext, team: Team): TeamContext => ({
  tx,
  now,
  hostId,
  settings,
  team,
  emit: (type, data) => emit(type, data, team.id),
});

/** Takes no lock, and can neither write nor emit an event. */
export function readOnlyContext({ store, clock, settings }: Services): HostContext {
  const emit = (type: string) => {
    throw new Error(`${type} was emitted outside a transaction`);
  };
  return { tx: store.reader, now: clock.now(), hostId: store.hostId, settings, emit };
}

/** Runs work whose every read and change, through the services that it is given, is part of one transaction. */
export const inOneTransaction = <T>(services: Services, work: (joined: Services) => Promise<T>): Promise<T> =>
  services.store.change((tx, emit) =>
    work({ ...services, store: { ...services.store, reader: tx, change: (inner) => inner(tx, emit) } }),
  );
