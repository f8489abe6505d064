import type { DomainEvent } from "../core/events.ts";

/** A turn or a step of an attempt that the hosts in `declinedBy` have no folder, CLI or room for. */
export interface Offer {
  task: "offer";
  host: string;
  teamId: string;
  work: string;
  declinedBy: string[];
  /** One of them lacks only room, and will do the work in its time if no other has. */
  isQueued?: boolean;
}

/** A job carries no work, only the news that there may be some. So running one twice, or late, does no harm. */
export type Job = { task: "tend"; teamId: string | null } | Offer | { task: "telegram" } | { task: "prune" };

/** Jobs with the same key are one job. */
export const keyOf = (job: Job) => Object.values(job).join("/");

/** These cannot give anybody something to do. */
const INERT = /^(turn\.(step|text|started)|spend\.|token\.|price\.|memory\.|peer\.|forge\.)/;

export const mayGiveWork = ({ type }: DomainEvent) => !INERT.test(type);

export function jobCausedBy(event: DomainEvent): Job | undefined {
  if (event.type === "telegram.updated") return { task: "telegram" };
  return mayGiveWork(event) && !event.isTended ? { task: "tend", teamId: event.teamId } : undefined;
}
