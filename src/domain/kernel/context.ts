import type { Clock } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { DomainEvent, EventPayloads, EventType } from "../../core/events.ts";
import type { Settings } from "../../core/settings.ts";
import type { BackendName } from "../../core/vocabulary.ts";
import { prepared } from "../../store/prepared.ts";
import type { Store } from "../../store/store.ts";
import type { Database, Row } from "../../store/tables.ts";
import { Transaction } from "../../store/transaction.ts";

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

function hostContext(
  { store, clock, settings }: Services,
  tx: Database,
  log: (event: DomainEvent) => void,
): HostContext {
  const now = clock.now();
  const emit: HostContext["emit"] = (type, data, teamId) =>
    log({ teamId: teamId ?? null, type, data, at: now } as DomainEvent);
  return { tx, now, hostId: store.hostId, settings, emit };
}

export const hostTransaction = <T>(services: Services, work: (context: HostContext) => Promise<T>): Promise<T> =>
  services.store.change((tx, log) => work(hostContext(services, tx, log)));

const teamWith = (db: Database, id: string) => db.selectFrom("teams").selectAll().where("id", "=", id);
export const teamRow = prepared(teamWith);
const lockedTeam = prepared((db, id: string) => teamWith(db, id).forNoKeyUpdate());

export class TeamDeleted extends Refusal {
  constructor() {
    super("not-found", "The team has been deleted.");
  }
}

/**
 * Changes to one team run one at a time, under a lock on its row, so no rule has to think about races. `readAhead` makes
 * prepared reads that the work will need, so that they travel with the lock.
 */
export function teamTransaction<T>(
  services: Services,
  teamId: string,
  work: (context: TeamContext) => Promise<T>,
  readAhead?: (tx: Database) => Promise<unknown>,
): Promise<T> {
  return hostTransaction(services, async (context) => {
    const lock = services.store.engine === "postgres" ? lockedTeam : teamRow;
    const [[team]] = await Promise.all([lock(context.tx, teamId), readAhead?.(context.tx)]);
    if (!team) throw new TeamDeleted();
    Transaction.of(context.tx)?.lockedTeams.add(teamId);
    return work(withTeam(context, team));
  });
}

/** For adding to a transaction that holds the team's lock. There is none if it has deleted the team. */
export async function joinTeam(
  services: Services,
  { db, emit }: Transaction,
  teamId: string,
  readAhead: (tx: Database) => Promise<unknown>,
): Promise<TeamContext | undefined> {
  const [[team]] = await Promise.all([teamRow(db, teamId), readAhead(db)]);
  return team && withTeam(hostContext(services, db, emit), team);
}

/** A part of a change that can be refused alone. The rest of the change then finds nothing of it. */
export async function partOfChange<T>(context: TeamContext, work: () => Promise<T>): Promise<T> {
  const [transaction, before] = [Transaction.of(context.tx), { ...context.team }];
  if (!transaction) throw new Error("A change was tried outside a transaction.");
  try {
    return await transaction.withSavepoint(work);
  } catch (error) {
    Object.assign(context.team, before);
    throw error;
  }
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
