import { basename } from "node:path";
import { withdraw } from "../../approvals/inbox.ts";
import type { Scope } from "../../kernel/context.ts";
import { type Attempt, liveAttempts, updateAttempt } from "./attempts.ts";
import { graphNamed } from "./graphs.ts";
import { worktreeFor } from "./worktree-names.ts";

/** The attempt, or for a merge the graph, so that a graph has one merge at a time. */
export const leaseOf = ({ id, stage, graph_id }: Attempt) => (stage === "merging" ? graph_id : id);

/** Of the warning that no host can do a chore. */
export const choreSubject = ({ id }: Attempt) => `chore:${id}`;

const atStage = (scope: Scope, { id, stage }: Attempt) =>
  liveAttempts(scope).where("id", "=", id).where("stage", "=", stage);

/** The attempt as it is now, if it is still at this stage and the chore is still this host's. */
export const heldAttempt = (scope: Scope, chore: Attempt) =>
  atStage(scope, chore)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("leases")
          .select("name")
          .where("name", "=", leaseOf(chore))
          .where("host_id", "=", scope.hostId ?? ""),
      ),
    )
    .executeTakeFirst();

export async function takeChore(scope: Scope, chore: Attempt): Promise<Attempt | undefined> {
  const attempt = await atStage(scope, chore).executeTakeFirst();
  if (!attempt) return undefined;
  const taken = await scope.tx
    .insertInto("leases")
    .values({ name: leaseOf(chore), host_id: scope.hostId ?? "", team_id: chore.team_id, attempt_id: chore.id })
    .onConflict((conflict) => conflict.doNothing())
    .returning("name")
    .executeTakeFirst();
  if (!taken) return undefined;
  await withdraw(scope, choreSubject(chore));
  if (attempt.stage !== "preparing" || attempt.preparation !== "cut") return attempt;
  // The host that opened the attempt may keep its worktrees elsewhere.
  const worktree = worktreeFor(scope.settings, basename(attempt.worktree ?? ""));
  return worktree === attempt.worktree ? attempt : updateAttempt(scope, attempt, { worktree });
}

export async function releaseChore(scope: Scope, chore: Attempt): Promise<void> {
  const released = await scope.tx
    .deleteFrom("leases")
    .where("name", "=", leaseOf(chore))
    .where("host_id", "=", scope.hostId ?? "")
    .returning("name")
    .executeTakeFirst();
  if (released) scope.announce("task.updated", { id: chore.task_id, graphId: chore.graph_id });
}

/** A host that was lost while cutting a worktree may yet wake and cut it afresh, over a member's work. So another is cut. */
export async function abandonWorktree(scope: Scope, attemptId: string): Promise<void> {
  const attempt = await liveAttempts(scope).where("id", "=", attemptId).executeTakeFirst();
  if (attempt?.stage !== "preparing" || attempt.preparation !== "cut") return;
  const { worktree, branch } = attempt;
  await updateAttempt(scope, attempt, { worktree: `${worktree}-2`, branch: branch && `${branch}-2` });
}

/** Whether a chore under way should go on. It should not once it is cancelled, taken over, or a merge of a paused graph. */
export async function isStillWanted(scope: Scope, chore: Attempt): Promise<boolean> {
  if (scope.team.archived_at !== null || !(await heldAttempt(scope, chore))) return false;
  return chore.stage !== "merging" || (await graphNamed(scope, chore.graph_id)).status === "running";
}
