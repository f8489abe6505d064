import type { DomainEvent } from "./events.ts";
import type { Database } from "./tables.ts";

export type Work<T> = (tx: Database, emit: (event: DomainEvent) => void) => Promise<T>;

/** One change: its rows, the events that announce them and the jobs that they cause commit together or not at all. */
export type Change = <T>(work: Work<T>) => Promise<T>;

export async function runChange<T>(tx: Database, work: Work<T>) {
  const emitted: DomainEvent[] = [];
  return { result: await work(tx, (event) => void emitted.push(event)), emitted };
}
