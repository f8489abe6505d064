import { MINUTE, SECOND } from "../../core/clock.ts";

/** How many turns in a row may fail in each way before the member is parked. */
const tries = {
  /** Only the operator can mend it: a wrong key, a missing workspace. */
  setup: 1,
  /** Another try would only spend as much again. */
  "step-limit": 1,
  deadline: 2,
  transient: 6,
  "rate-limit": 30,
  /** A subscription's quota comes back by itself. */
  quota: Infinity,
  /** So does a peer. */
  unreachable: Infinity,
} as const;

export interface Failure {
  kind: keyof typeof tries;
  cause: string;
  /** The earliest time that the provider will take another request. */
  notBefore?: number;
}

/** When to try again after the given number of failures in a row, or undefined to park the member. */
export function nextTry(failure: Failure, failures: number, now: number): number | undefined {
  if (failures >= tries[failure.kind]) return undefined;
  const backoff = Math.min(SECOND * 3 ** (failures - 1), failure.kind === "unreachable" ? MINUTE : 5 * MINUTE);
  return Math.max(now + backoff, failure.notBefore ?? 0);
}
