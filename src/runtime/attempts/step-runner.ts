import { asRefusal, StoreFailure } from "../../core/errors.ts";
import { KeyedLock } from "../../core/semaphore.ts";
import type { AttemptStage } from "../../core/vocabulary.ts";
import { inTeam } from "../../domain/kernel/context.ts";
import { giveUp } from "../../domain/tasks/graphs/attempt-outcomes.ts";
import type { Attempt } from "../../domain/tasks/graphs/attempts.ts";
import { graphNamed, nodeById } from "../../domain/tasks/graphs/graphs.ts";
import { heldAttempt, isStillWanted, releaseChore, takeChore } from "../../domain/tasks/graphs/step-leases.ts";
import { checkFor } from "../../domain/tasks/task-view.ts";
import { insist } from "../scheduling/commit-retry.ts";
import type { Runtime } from "../turns/turn.ts";
import type { Chore } from "./attempt-step.ts";
import { verify } from "./check-step.ts";
import { merge } from "./merge-step.ts";
import { prepare } from "./prepare-step.ts";

// The host's own work on an attempt: its worktree, its commit and check, and its merge.

const steps: Partial<Record<AttemptStage, (chore: Chore) => Promise<void>>> = {
  preparing: prepare,
  checking: verify,
  merging: merge,
};

/** A chore that was cancelled takes a moment to stop, and the next one in its worktree must not start before then. */
const worktrees = new KeyedLock();

/** Whatever goes wrong ends with the operator, so that no chore is tried for ever. Only a store that is down is waited out. */
async function perform(runtime: Runtime, chore: Chore): Promise<void> {
  const { attempt, signal, change } = chore;
  try {
    await worktrees.during(attempt.worktree ?? attempt.id, async () => steps[attempt.stage]?.(chore), signal);
  } catch (error) {
    if (signal.aborted || error instanceof StoreFailure) return;
    const text = `The host failed while ${attempt.stage}: ${asRefusal(error, runtime.log).message}`;
    await change((scope, latest) => giveUp(scope, latest, { kind: "setup", text }));
  }
}

/** Does a chore under its lease, unless another host has that. */
export async function runChore(runtime: Runtime, due: Attempt, stopping: AbortSignal): Promise<void> {
  const { team_id: teamId } = due;
  const change: Chore["change"] = (work) =>
    inTeam(runtime, teamId, async (scope) => {
      const attempt = await heldAttempt(scope, due);
      if (attempt) await work(scope, attempt);
    });
  const abort = new AbortController();
  const stop = () => abort.abort();
  let stopListening = () => {};
  stopping.addEventListener("abort", stop);

  try {
    const facts = await inTeam(runtime, teamId, async (scope) => {
      const attempt = await takeChore(scope, due);
      if (!attempt) return undefined;
      const node = await nodeById(scope, attempt.task_id);
      return {
        team: scope.team,
        attempt,
        node,
        graph: await graphNamed(scope, attempt.graph_id),
        check: checkFor(scope, node),
      };
    });
    if (!facts) return;
    stopListening = runtime.store.events.listen((event) => {
      if (event.teamId !== teamId || !/^(task|graph|team)\./.test(event.type)) return;
      inTeam(runtime, teamId, (scope) => isStillWanted(scope, due)).then(
        (isWanted) => isWanted || stop(),
        () => {},
      );
    });
    await perform(runtime, { ...facts, services: runtime, signal: abort.signal, change });
  } finally {
    stopListening();
    stopping.removeEventListener("abort", stop);
    await insist(runtime, teamId, stopping, (scope) => releaseChore(scope, due));
  }
}
