// What a pull request's checks and reviews add up to.

import type { CiState } from "../../core/vocabulary.ts";
import type { PullRecord } from "../../store/tables/forges.ts";
import type { Check, Review } from "./api/forge.ts";

/** A commit with no checks, or with only skipped ones, is not green. */
export function ciOf(checks: Pick<Check, "state">[]): CiState {
  const worst = (["failure", "pending", "success"] as const).find((state) =>
    checks.some((check) => check.state === state),
  );
  return worst ?? "none";
}

/** Each reviewer's latest verdict. A later comment leaves it standing, and a dismissal takes it away. */
export function verdictsOf(reviews: Review[], head: string): PullRecord["reviews"] {
  const latest = new Map(
    reviews.filter(({ state }) => state !== "commented" && state !== "draft").map((review) => [review.author, review]),
  );
  return [...latest.values()].flatMap(({ author, state, commit }) =>
    state === "approved" || state === "changes_requested" ? { author, verdict: state, isCurrent: commit === head } : [],
  );
}

/** A quick check can pass before a slow one has been listed, so CI must have been green at the poll before too. */
export const mayMerge = (pull: PullRecord, before: PullRecord | undefined) =>
  pull.state === "open" &&
  [pull, before].every((seen) => seen?.head === pull.head && seen.ci === "success") &&
  pull.reviews.some(({ verdict, isCurrent }) => verdict === "approved" && isCurrent) &&
  pull.reviews.every(({ verdict }) => verdict === "approved");
