// A merge need not check a tree that has passed in the member's folder, if that folder was as good as a fresh checkout of it.

import { isDeepStrictEqual } from "node:util";
import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { putPreparation, takePreparation } from "../../../workspace/checkouts/preparation.ts";
import type { Work } from "../../../workspace/checkouts/work.ts";
import type { CommandContext } from "../commands/team-commands.ts";
import { holdsOnlyWork, isCache } from "./left-out-files.ts";
import type { CleanCheckout } from "./setup-reuse.ts";
import { setupKeyOf } from "./setup-reuse.ts";

const untrackedIn = async (checkout: Checkout) => (await checkout.untrackedPaths()).filter((path) => !isCache(path));

/** Call it once setup has made a new checkout ready for its member. */
export async function notePrepared(checkout: Checkout, setupKey: string): Promise<void> {
  await putPreparation(checkout.layout, { setupKey, untracked: await untrackedIn(checkout) });
}

/**
 * Call it between the commit of the work and its check. It returns the way to note that the check has passed, which does nothing
 * if the member has left anything there that is not in the commit, be it only an empty folder.
 */
export async function beforeCheck(checkout: Checkout, commit: string, work: Omit<Work, "tree">) {
  const preparation = await takePreparation(checkout.layout);
  // Only a folder's first check counts, since a check or a reviewer may leave files behind for the next.
  const isFresh =
    preparation &&
    !preparation.passed &&
    holdsOnlyWork(work) &&
    isDeepStrictEqual(await untrackedIn(checkout), preparation.untracked);
  return async (check: string) => {
    if (isFresh) await putPreparation(checkout.layout, { ...preparation, passed: { commit, check } });
  };
}

/** The member's folder had the setup of the commit on which it began, so the work must not have changed what setup reads. */
export async function hasPassedAlready(
  context: CommandContext,
  work: CleanCheckout,
  checks: string[],
): Promise<boolean> {
  const { passed, setupKey } = (await takePreparation(work.checkout.layout)) ?? {};
  if (passed?.commit !== work.commit || checks.some((check) => check !== passed.check)) return false;
  return setupKey === (await setupKeyOf(context, work));
}
