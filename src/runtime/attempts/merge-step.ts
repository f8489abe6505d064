import { existsSync } from "node:fs";
import { Refusal } from "../../core/errors.ts";
import { someOf } from "../../core/text.ts";
import { teamTransaction } from "../../domain/kernel/context.ts";
import { completeAttempt, sendBack } from "../../domain/tasks/graphs/attempt-outcomes.ts";
import { hasPassedAlready } from "../../domain/tasks/graphs/check-reuse.ts";
import { isLastChange } from "../../domain/tasks/graphs/final-check.ts";
import { type Finding, recordEvidence, updateGraph } from "../../domain/tasks/graphs/graphs.ts";
import { ignoredInWords, leftOutInWords, whyKept } from "../../domain/tasks/graphs/left-out-files.ts";
import { verifyMerge } from "../../domain/tasks/graphs/setup-and-check.ts";
import { reusesSetup, verifyWithReuse } from "../../domain/tasks/graphs/setup-reuse.ts";
import { isStillWanted } from "../../domain/tasks/graphs/step-leases.ts";
import { trialCheckout } from "../../domain/tasks/graphs/worktree-names.ts";
import type { Checkout } from "../../workspace/checkouts/checkout.ts";
import { commitMessage } from "../../workspace/git/commit-message.ts";
import { type AttemptStep, checkoutOf } from "./attempt-step.ts";

interface Merge {
  tip: string;
  checks: string[];
  /** The member's ignored files, which the merged tree does not have. */
  ignored: string[];
  /** Nothing that an earlier merge built may be there. Otherwise ignored files are kept, so that setup has less to do. */
  isFromScratch: boolean;
}

const mergeMessage = ({ node }: AttemptStep) => commitMessage(`Merge ${node.key}: ${node.subject}`);

/** If the branch has not moved, the merged tree is the member's own. Undefined unless that needs no more checking. */
async function mergeAsChecked(step: AttemptStep, checkout: Checkout, { tip, checks }: Merge) {
  const { graph, attempt } = step;
  const { repository } = checkout;
  const commit = attempt.head ?? "";
  if (!(await repository.isAncestor(tip, commit))) return undefined;
  if (!(await hasPassedAlready(step, { checkout, prefix: graph.prefix, commit }, checks))) return undefined;
  return commit === tip ? tip : repository.commit(`${commit}^{tree}`, [tip, commit], mergeMessage(step));
}

/** Merges and checks the work in the host's own checkout. Undefined if it has gone back to its member. */
async function tryMerge(step: AttemptStep, trial: Checkout, merge: Merge): Promise<string | undefined> {
  const { tip, checks, ignored, isFromScratch } = merge;
  const { graph, node, attempt, change } = step;
  const handBack = (finding: Finding) => change((context) => sendBack(context, attempt, finding, true));
  await (isFromScratch ? trial.create(tip) : trial.resetTo(tip));
  const { head, conflicts } = await trial.merge(attempt.head ?? "", mergeMessage(step));
  if (conflicts.length > 0)
    return void (await handBack({
      kind: "conflict",
      text: `It conflicts with the graph's branch in ${someOf(conflicts)}.`,
    }));

  const { passed, failed } = await (isFromScratch
    ? verifyMerge(step, trial, graph.prefix, checks)
    : verifyWithReuse(step, { checkout: trial, prefix: graph.prefix, commit: head }, checks));
  if (failed) {
    const { failure, ...printed } = failed;
    const text = ["It passed alone, but not once merged.", failure, ignoredInWords(ignored)].filter(Boolean).join(" ");
    return void (await handBack({ kind: "check", text, ...printed }));
  }
  for (const { command, output, outputId } of passed) {
    const finding: Finding = { kind: "check", text: `Passed once merged: ${command}`, output, outputId };
    await change((context) => recordEvidence(context, [node], { ...finding, attemptId: attempt.id }));
  }
  return head;
}

/** Removes a merged attempt's checkout, unless it holds work that is on no branch. Returns what to say of that work. */
async function removeMergedCheckout(
  { attempt }: AttemptStep,
  checkout: Checkout,
  trial: Checkout,
): Promise<string | undefined> {
  if (!existsSync(checkout.folder)) return undefined;
  const unsaved = await checkout.unsavedWork();
  const kept = whyKept(unsaved, checkout.folder, trial.folder);
  if (!kept) {
    await checkout.discard();
    await checkout.repository.deleteBranch(attempt.branch ?? "", attempt.head ?? "");
  }
  return [leftOutInWords(unsaved), kept].filter(Boolean).join(" ") || undefined;
}

/** Moves the graph's branch, once the work has passed its check there. The last change must pass the team's check too. */
export async function merge(step: AttemptStep): Promise<void> {
  const { services, team, graph, node, attempt, check, change } = step;
  const checkout = checkoutOf(step);
  const { repository } = checkout;
  const [branch, head] = [graph.branch ?? "", attempt.head ?? ""];
  const trial = trialCheckout(services, repository, branch);
  const isLast = await teamTransaction(services, team.id, (context) => isLastChange(context, node));
  const teamCheck = isLast ? team.check_command : null;
  const checks = [...new Set([check, teamCheck])].filter((command) => command !== null);

  let tip = await repository.tipOf(branch);
  // A host that died after moving the branch has left only the record to write.
  const isMerged = head !== attempt.base && (await repository.isAncestor(head, tip));
  const ignored = isMerged || !existsSync(checkout.folder) ? [] : (await checkout.unsavedWork()).ignored;
  // A mistake in the list of setup's inputs must not let a graph complete, so the team's check does not rely on that list.
  const needsRealSetup = teamCheck !== null && reusesSetup(team);
  const isCheckedAsItIs =
    head === tip && ignored.length === 0 && !needsRealSetup && checks.every((command) => command === node.checked_by);
  if (!isMerged && !isCheckedAsItIs) {
    const plan = { tip, checks, ignored, isFromScratch: teamCheck !== null };
    const asChecked = plan.isFromScratch ? undefined : await mergeAsChecked(step, checkout, plan);
    const merged = asChecked ?? (await tryMerge(step, trial, plan));
    if (!merged || !(await teamTransaction(services, team.id, (context) => isStillWanted(context, attempt)))) return;
    // The attempt stays at this stage, so it is merged again, onto the new tip.
    if (merged !== tip && !(await repository.moveBranch(branch, tip, merged))) return;
    tip = merged;
  }

  // The work is merged, so a failure to tidy up must not fail the task.
  const leftOut = await removeMergedCheckout(step, checkout, trial).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return `Its folder, ${checkout.folder}, is kept: ${error.message}`;
  });
  const checked_by = teamCheck ?? (tip === graph.checked_commit ? graph.checked_by : null);
  await change(async (context) => {
    await updateGraph(context, graph.id, { checked_commit: tip, checked_by });
    await completeAttempt(context, attempt, tip, leftOut);
  });
}
