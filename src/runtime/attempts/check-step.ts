import { someOf } from "../../core/text.ts";
import { runOwnerCommand } from "../../domain/tasks/commands/team-commands.ts";
import { failTask, passCheck, sendBack } from "../../domain/tasks/graphs/attempt-outcomes.ts";
import { updateAttempt } from "../../domain/tasks/graphs/attempts.ts";
import { beforeCheck } from "../../domain/tasks/graphs/check-reuse.ts";
import { recordEvidence } from "../../domain/tasks/graphs/graphs.ts";
import { leftOutInWords, whyKeptUnmerged, whyNotMergeable } from "../../domain/tasks/graphs/left-out-files.ts";
import { pack } from "../../store/columns.ts";
import type { Checkout } from "../../workspace/checkouts/checkout.ts";
import { type Place, sharedPlace } from "../../workspace/commands/place.ts";
import { changesBetween } from "../../workspace/git/changes.ts";
import { commitMessage } from "../../workspace/git/commit-message.ts";
import { type AttemptStep, checkoutOf } from "./attempt-step.ts";

interface TakenWork {
  /** What the reviewer is to read. */
  forReviewer: string;
  notePassed?(check: string): Promise<void>;
}

/** Commits the work. Undefined if it has gone back to its member or the operator. */
async function takeWork(
  { graph, node, attempt, change }: AttemptStep,
  checkout: Checkout,
): Promise<TakenWork | undefined> {
  const { repository } = checkout;
  const asItStands = attempt.accepted === 1;
  // The work was committed before the host stopped, so whatever has changed since is the check's doing.
  if (attempt.head && !asItStands) await checkout.noteLeftovers();
  const message = commitMessage(node.subject, attempt.summary ?? "");
  const { head, unresolved, ...work } = await checkout.commit(message, attempt.member, { asItStands });
  if (unresolved.length > 0) {
    const text = `Conflicts remain in ${someOf(unresolved)}, in ${attempt.worktree}.`;
    return void (await change((context) => failTask(context, attempt, { kind: "conflict", text })));
  }
  const base = await repository.git.run(["merge-base", head, await repository.tipOf(graph.branch ?? "")]);
  await change((context) => updateAttempt(context, attempt, { head, base, conflicts: pack([]) }));
  const text = asItStands ? undefined : whyNotMergeable(work, { hasChanges: head !== base });
  if (text) return void (await change((context, latest) => sendBack(context, latest, { kind: "check", text })));
  const notePassed = await beforeCheck(checkout, head, work);
  if (!node.reviewer) return { forReviewer: "", notePassed };
  // After a merge, the reviewer reads the graph's work against what was merged, and not all that the merge brought.
  const diffs = (await changesBetween(repository.git, node.merges ?? base, head)).map((file) => file.diff);
  return { forReviewer: [leftOutInWords(work), ...diffs].filter(Boolean).join("\n"), notePassed };
}

/** A task that changes no files has no branch, so what its member wrote all the same is only in its folder. Says so, if any is. */
async function noteStrayFiles({ node, attempt, change }: AttemptStep, checkout: Checkout) {
  const { changed, ...work } = await checkout.unsavedWork();
  const text = whyKeptUnmerged(changed, work, checkout.folder);
  if (text) await change((context) => recordEvidence(context, [node], { kind: "check", text, attemptId: attempt.id }));
  return { hasStrayFiles: text !== undefined };
}

function placeFor({ services, graph, check }: AttemptStep, checkout: Checkout | undefined): Place | undefined {
  if (!check) return undefined;
  return checkout?.place(graph.prefix) ?? sharedPlace(services.settings, graph.workspace ?? "");
}

/** Commits what was handed in, and runs its check. */
export async function verify(step: AttemptStep): Promise<void> {
  const { node, attempt, check, change } = step;
  const checkout = attempt.worktree ? checkoutOf(step) : undefined;
  const taken = checkout && attempt.branch ? await takeWork(step, checkout) : { forReviewer: "" };
  if (!taken) return;
  const isDisposable = checkout && !attempt.branch && !(await noteStrayFiles(step, checkout)).hasStrayFiles;

  const place = placeFor(step, checkout);
  const { failure, ...printed } = place ? await runOwnerCommand(step, "check", check, place) : { failure: undefined };
  if (place && attempt.branch) await checkout?.noteLeftovers();
  if (check && !failure) await taken.notePassed?.(check);
  await change((context, latest) =>
    failure
      ? sendBack(context, latest, { kind: "check", text: failure, ...printed })
      : passCheck(context, latest, check ? { command: check, ...printed } : undefined, taken.forReviewer),
  );
  if (isDisposable && !node.reviewer && !failure) await checkout.discard();
}
