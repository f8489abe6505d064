import { failTask } from "../../domain/tasks/graphs/attempt-outcomes.ts";
import { updateAttempt } from "../../domain/tasks/graphs/attempts.ts";
import { caughtUp, mergedIn } from "../../domain/tasks/graphs/briefs.ts";
import { notePrepared } from "../../domain/tasks/graphs/check-reuse.ts";
import { isFinalCheck } from "../../domain/tasks/graphs/graphs.ts";
import { setUp } from "../../domain/tasks/graphs/setup-and-check.ts";
import { setUpOrReuse } from "../../domain/tasks/graphs/setup-reuse.ts";
import { pack } from "../../store/columns.ts";
import { commitMessage } from "../../workspace/git/commit-message.ts";
import { type AttemptStep, checkoutOf } from "./attempt-step.ts";

/** A merge that is clean goes straight to its check, and wakes no member. */
async function mergeCommit(step: AttemptStep, commit: string): Promise<void> {
  const { graph, node, attempt, change } = step;
  const checkout = checkoutOf(step);
  const { conflicts } = await checkout.merge(commit, commitMessage(node.subject));
  const setup = await setUp(step, checkout, graph.prefix);
  await checkout.noteLeftovers();
  const next =
    conflicts.length > 0 || setup.failure
      ? ({
          stage: "waiting",
          brief: attempt.brief + mergedIn(conflicts, commit, setup),
          conflicts: pack(conflicts),
        } as const)
      : ({ stage: "checking", summary: "The host merged it, with no conflict." } as const);
  await change((context) => updateAttempt(context, attempt, next));
}

/** Gives an attempt a new checkout. If setup fails on untouched code, no member can be blamed or woken. */
async function createCheckout(step: AttemptStep): Promise<void> {
  const { graph, node, attempt, change } = step;
  const checkout = checkoutOf(step);
  const tip = await checkout.repository.tipOf(graph.branch ?? "");
  await checkout.create(tip);
  if (node.merges) return mergeCommit(step, node.merges);
  const { setup, key } = await setUpOrReuse(step, { checkout, prefix: graph.prefix, commit: tip });
  await checkout.noteLeftovers();
  if (key) await notePrepared(checkout, key);
  const { failure, ...printed } = setup;
  if (failure) return change((context) => failTask(context, attempt, { kind: "setup", text: failure, ...printed }));
  const next = isFinalCheck(node)
    ? ({ stage: "checking", summary: "The host ran the team's check." } as const)
    : ({ stage: "waiting" } as const);
  await change((context) => updateAttempt(context, attempt, next));
}

/** Commits what the checkout holds, and merges the graph's branch in. A setup that then fails is the member's to mend. */
async function catchUp(step: AttemptStep): Promise<void> {
  const { graph, node, attempt, change } = step;
  const checkout = checkoutOf(step);
  const tip = await checkout.repository.tipOf(graph.branch ?? "");
  const { unresolved } = await checkout.commit(commitMessage(node.subject), attempt.member);
  const isCutShort = unresolved.length > 0;
  const conflicts = isCutShort ? unresolved : (await checkout.merge(tip, `Merge ${graph.branch}`)).conflicts;
  // The member's work on an unfinished merge is in no commit, so whatever setup changed now could not be told from it.
  const setup = isCutShort ? undefined : await setUp(step, checkout, graph.prefix);
  if (setup) await checkout.noteLeftovers();
  const brief = attempt.brief + caughtUp(conflicts, tip, setup);
  await change((context) => updateAttempt(context, attempt, { stage: "waiting", brief, conflicts: pack(conflicts) }));
}

export const prepare = (step: AttemptStep) =>
  step.attempt.preparation === "cut" ? createCheckout(step) : catchUp(step);
