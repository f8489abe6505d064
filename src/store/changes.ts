import type { Happening } from "./events.ts";
import type { Database } from "./tables.ts";

export type Work<T> = (tx: Database, announce: (happening: Happening) => void) => Promise<T>;

/** One change: its rows, the events that announce them and the jobs that they cause commit together or not at all. */
export type Change = <T>(work: Work<T>) => Promise<T>;

export async function perform<T>(tx: Database, work: Work<T>) {
  const happenings: Happening[] = [];
  return { result: await work(tx, (happening) => void happenings.push(happening)), happenings };
}
