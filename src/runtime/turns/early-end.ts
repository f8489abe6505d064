import type { Failure } from "../../domain/turns/retry-policy.ts";
import type { Outcome } from "../../domain/turns/turn-end.ts";

/** Thrown, or given as an abort reason, to end a turn before its closing text. */
export class EarlyEnd extends Error {
  constructor(readonly outcome: Exclude<Outcome, { status: "completed" }>) {
    super(outcome.cause);
  }
}

export const failure = (kind: Failure["kind"], cause: string, notBefore?: number) =>
  new EarlyEnd({ status: "failed", kind, cause, notBefore });
