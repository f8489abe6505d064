import { basename } from "node:path";
import { withdrawApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { type Attempt, liveAttempts, updateAttempt } from "./attempts.ts";
import { graphNamed } from "./graphs.ts";
import { leasesGraph } from "./stages.ts";
import { worktreeFor } from "./worktree-names.ts";

/** The attempt, or for a merge the graph, so that a graph has one merge at a time. */
export const leaseOf = ({ id, stage, graph_id }: Attempt) => (leasesGraph(stage) ? graph_id : id);

/** The subject of the inbox item which says that no host can run a step. */
export const stepSubject = ({ id }: Attempt) => `chore:${id}`;

const atStage = (context: TeamContext, { id, stage }: Attempt) =>
  liveAttempts(context).where("id", "=", id).where("stage", "=", stage);

/** The attempt as it is now, if it is still at this stage and the step is still this host's. */
export const heldAttempt = (context: TeamContext, step: Attempt) =>
  atStage(context, step)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("leases")
          .select("name")
          .where("name", "=", leaseOf(step))
          .where("host_id", "=", context.hostId ?? ""),
      ),
    )
    .executeTakeFirst();

export async function takeStepLease(context: TeamContext, step: Attempt): Promise<Attempt | undefined> {
  const attempt = await atStage(context, step).executeTakeFirst();
  if (!attempt) return undefined;
  const taken = await context.tx
    .insertInto("leases")
    .values({ name: leaseOf(step), host_id: context.hostId ?? "", team_id: step.team_id, attempt_id: step.id })
    .onConflict((conflict) => conflict.doNothing())
    .returning("name")
    .executeTakeFirst();
  if (!taken) return undefined;
  await withdrawApproval(context, stepSubject(step));
  if (attempt.stage !== "preparing" || attempt.preparation !== "cut") return attempt;
  // The host that opened the attempt may keep its worktrees elsewhere.
  const worktree = worktreeFor(context.settings, basename(attempt.worktree ?? ""));
  return worktree === attempt.worktree ? attempt : updateAttempt(context, attempt, { worktree });
}

export async function releaseStepLease(context: TeamContext, step: Attempt): Promise<void> {
  const released = await context.tx
    .deleteFrom("leases")
    .where("name", "=", leaseOf(step))
    .where("host_id", "=", context.hostId ?? "")
    .returning("name")
    .executeTakeFirst();
  if (released) context.emit("task.updated", { id: step.task_id, graphId: step.graph_id });
}

/** A host that was lost while cutting a worktree may yet wake and cut it afresh, over a member's work. So another is cut. */
export async function abandonWorktree(context: TeamContext, attemptId: string): Promise<void> {
  const attempt = await liveAttempts(context).where("id", "=", attemptId).executeTakeFirst();
  if (attempt?.stage !== "preparing" || attempt.preparation !== "cut") return;
  const { worktree, branch } = attempt;
  await updateAttempt(context, attempt, { worktree: `${worktree}-2`, branch: branch && `${branch}-2` });
}

/** Whether a step under way should go on. It should not once it is cancelled, taken over, or a merge of a paused graph. */
export async function isStillWanted(context: TeamContext, step: Attempt): Promise<boolean> {
  if (context.team.archived_at !== null || !(await heldAttempt(context, step))) return false;
  return !leasesGraph(step.stage) || (await graphNamed(context, step.graph_id)).status === "running";
}
