import { asRefusal, StoreFailure } from "../../core/errors.ts";
import { KeyedLock } from "../../core/semaphore.ts";
import { teamTransaction } from "../../domain/kernel/context.ts";
import { failTask } from "../../domain/tasks/graphs/attempt-outcomes.ts";
import type { Attempt } from "../../domain/tasks/graphs/attempts.ts";
import { graphNamed, nodeById } from "../../domain/tasks/graphs/graphs.ts";
import { type HostStage, isHostStage } from "../../domain/tasks/graphs/stages.ts";
import { heldAttempt, isStillWanted, releaseStepLease, takeStepLease } from "../../domain/tasks/graphs/step-leases.ts";
import { checkFor } from "../../domain/tasks/task-view.ts";
import { retryUntilCommitted } from "../scheduling/commit-retry.ts";
import type { Runtime } from "../turns/turn.ts";
import type { AttemptStep } from "./attempt-step.ts";
import { verify } from "./check-step.ts";
import { merge } from "./merge-step.ts";
import { prepare } from "./prepare-step.ts";

// The host's own work on an attempt: its worktree, its commit and check, and its merge.

const steps: Record<HostStage, (step: AttemptStep) => Promise<void>> = {
  preparing: prepare,
  checking: verify,
  merging: merge,
};

/** A step that was cancelled takes a moment to stop, and the next one in its worktree must not start before then. */
const worktrees = new KeyedLock();

/** Whatever goes wrong ends with the operator, so that no step is tried for ever. Only a store that is down is waited out. */
async function perform(runtime: Runtime, step: AttemptStep): Promise<void> {
  const { attempt, signal, change } = step;
  const { stage } = attempt;
  if (!isHostStage(stage)) return;
  try {
    await worktrees.run(attempt.worktree ?? attempt.id, () => steps[stage](step), signal);
  } catch (error) {
    if (signal.aborted || error instanceof StoreFailure) return;
    const text = `The host failed while ${attempt.stage}: ${asRefusal(error, runtime.log).message}`;
    await change((context, latest) => failTask(context, latest, { kind: "setup", text }));
  }
}

/** Runs a step under its lease, unless another host has that. */
export async function runAttemptStep(runtime: Runtime, due: Attempt, stopping: AbortSignal): Promise<void> {
  const { team_id: teamId } = due;
  const change: AttemptStep["change"] = (work) =>
    teamTransaction(runtime, teamId, async (context) => {
      const attempt = await heldAttempt(context, due);
      if (attempt) await work(context, attempt);
    });
  const abort = new AbortController();
  const stop = () => abort.abort();
  let stopListening = () => {};
  stopping.addEventListener("abort", stop);

  try {
    const facts = await teamTransaction(runtime, teamId, async (context) => {
      const attempt = await takeStepLease(context, due);
      if (!attempt) return undefined;
      const node = await nodeById(context, attempt.task_id);
      return {
        team: context.team,
        attempt,
        node,
        graph: await graphNamed(context, attempt.graph_id),
        check: checkFor(context, node),
      };
    });
    if (!facts) return;
    stopListening = runtime.store.events.listen((event) => {
      if (event.teamId !== teamId || !/^(task|graph|team)\./.test(event.type)) return;
      teamTransaction(runtime, teamId, (context) => isStillWanted(context, due)).then(
        (isWanted) => isWanted || stop(),
        () => {},
      );
    });
    await perform(runtime, { ...facts, services: runtime, signal: abort.signal, change });
  } finally {
    stopListening();
    stopping.removeEventListener("abort", stop);
    await retryUntilCommitted(runtime, teamId, stopping, (context) => releaseStepLease(context, due));
  }
}
