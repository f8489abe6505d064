import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { asRefusal, StoreFailure } from "../core/errors.ts";
import { listOf } from "../core/text.ts";
import type { AttemptStage } from "../core/vocabulary.ts";
import { complete, giveUp, passCheck, sendBack } from "../domain/graphs/advancing.ts";
import type { Attempt } from "../domain/graphs/attempts.ts";
import { folderFor, updateAttempt } from "../domain/graphs/attempts.ts";
import { caughtUp } from "../domain/graphs/briefs.ts";
import { heldAttempt, isStillWanted, releaseChore, takeChore } from "../domain/graphs/chore-leases.ts";
import type { Graph, Node } from "../domain/graphs/graphs.ts";
import { graphNamed, nodeById, recordEvidence } from "../domain/graphs/graphs.ts";
import { runOwnerCommand, verifyMerge } from "../domain/graphs/verifying.ts";
import {
  addWorktree,
  commitAll,
  isAncestor,
  moveBranch,
  removeWorktree,
  startMerge,
  stillConflicted,
  tipOf,
  trialMerge,
  trialWorktree,
} from "../domain/graphs/worktrees.ts";
import type { Scope, Team } from "../domain/scope.ts";
import { inTeam } from "../domain/scope.ts";
import { checkFor } from "../domain/tasks/task-view.ts";
import { pack, unpack } from "../store/columns.ts";
import type { Git } from "../workspace/git/git.ts";
import { gitIn } from "../workspace/git/git.ts";
import { insist } from "./insisting.ts";
import type { Runtime } from "./turn.ts";

// The host's own work on an attempt: its worktree, its commit and check, and its merge.

interface Chore {
  runtime: Runtime;
  team: Team;
  graph: Graph;
  node: Node;
  attempt: Attempt;
  check: string | null;
  signal: AbortSignal;
  gitAt(folder: string | null): Git;
  /** Does nothing if the attempt has been cancelled, moved on or taken over meanwhile. */
  change(work: (scope: Scope, attempt: Attempt) => Promise<unknown>): Promise<void>;
}

async function prepare({ runtime, team, graph, node, attempt, signal, gitAt, change }: Chore): Promise<void> {
  const repository = gitAt(graph.workspace);
  const tip = await tipOf(repository, graph.branch ?? "");
  let { brief } = attempt;
  let conflicts: string[] = [];
  if (attempt.preparation === "cut") await addWorktree(repository, attempt.worktree ?? "", tip, attempt.branch);
  else {
    const git = gitAt(attempt.worktree);
    if (!(await git.resolve("MERGE_HEAD"))) await commitAll(git, node.subject, attempt.member);
    conflicts = await startMerge(git, tip);
    brief += caughtUp(conflicts);
  }
  const folder = folderFor(graph, attempt) ?? "";
  await mkdir(folder, { recursive: true });
  const { failure, output } = await runOwnerCommand(runtime, "setup", team.setup_command, folder, signal);
  // After a merge, a setup that fails is one more thing for the member to mend.
  if (failure && attempt.preparation === "cut")
    return change((scope) => giveUp(scope, attempt, { kind: "setup", text: failure, output }));
  await change((scope) => updateAttempt(scope, attempt, { stage: "waiting", brief, conflicts: pack(conflicts) }));
}

async function verify({ runtime, graph, node, attempt, check, signal, gitAt, change }: Chore): Promise<void> {
  let diff = "";
  if (attempt.branch) {
    const git = gitAt(attempt.worktree);
    const unresolved = await stillConflicted(git, unpack(attempt.conflicts));
    if (unresolved.length > 0)
      return change((scope) =>
        giveUp(scope, attempt, {
          kind: "conflict",
          text: `Conflicts remain in ${listOf(unresolved)}, in ${attempt.worktree}.`,
        }),
      );
    const head = await commitAll(git, `${node.subject}\n\n${attempt.summary}`, attempt.member);
    const base = await git.run(["merge-base", head, await tipOf(git, graph.branch ?? "")]);
    await change((scope) => updateAttempt(scope, attempt, { head, base, conflicts: pack([]) }));
    if (node.reviewer) diff = (await git.changes(base, head)).map((file) => file.diff).join("\n");
  }
  const { failure, output } = await runOwnerCommand(runtime, "check", check, folderFor(graph, attempt) ?? "", signal);
  await change((scope, latest) =>
    failure
      ? sendBack(scope, latest, { kind: "check", text: failure, output })
      : passCheck(scope, latest, check ? { command: check, output } : undefined, diff),
  );
  if (attempt.worktree && !attempt.branch && !failure && !node.reviewer)
    await removeWorktree(gitAt(graph.workspace), attempt.worktree, undefined);
}

async function merge({ runtime, team, graph, node, attempt, check, signal, gitAt, change }: Chore): Promise<void> {
  const [repository, branch, head] = [gitAt(graph.workspace), graph.branch ?? "", attempt.head ?? ""];
  let tip = await tipOf(repository, branch);
  // A host that died after moving the branch has left only the record to write.
  if (!(await isAncestor(repository, head, tip))) {
    const path = trialWorktree(runtime, branch);
    const { merged, conflicts } = await trialMerge(
      repository,
      { path, git: gitAt(path) },
      tip,
      head,
      `Merge ${node.key}: ${node.subject}`,
    );
    if (!merged)
      return change((scope) =>
        sendBack(
          scope,
          attempt,
          { kind: "conflict", text: `It conflicts with the graph's branch in ${listOf(conflicts)}.` },
          true,
        ),
      );
    const { failure, output } = await verifyMerge(runtime, team, check, resolve(path, graph.prefix), signal);
    if (failure)
      return change((scope) =>
        sendBack(
          scope,
          attempt,
          { kind: "check", text: `It passed alone, but not once merged. ${failure}`, output },
          true,
        ),
      );
    if (check)
      await change((scope) =>
        recordEvidence(scope, [node], {
          kind: "check",
          text: `Passed once merged: ${check}`,
          output,
          attemptId: attempt.id,
        }),
      );
    if (!(await inTeam(runtime, team.id, (scope) => isStillWanted(scope, attempt)))) return;
    // The attempt stays at this stage, so it is merged again, onto the new tip.
    if (!(await moveBranch(repository, branch, tip, merged))) return;
    tip = merged;
  }
  await change((scope) => complete(scope, attempt, tip));
  await removeWorktree(repository, attempt.worktree ?? "", { branch: attempt.branch ?? "", at: head });
}

const steps: Partial<Record<AttemptStage, (chore: Chore) => Promise<void>>> = {
  preparing: prepare,
  checking: verify,
  merging: merge,
};

/** Whatever goes wrong ends with the operator, so that no chore is tried for ever. Only a store that is down is waited out. */
async function perform(chore: Chore): Promise<void> {
  const { runtime, attempt, signal, change } = chore;
  try {
    await steps[attempt.stage]?.(chore);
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
    const gitAt = (folder: string | null) => gitIn(folder ?? "", runtime.settings.env);
    await perform({ ...facts, runtime, signal: abort.signal, change, gitAt });
  } finally {
    stopListening();
    stopping.removeEventListener("abort", stop);
    await insist(runtime, teamId, stopping, (scope) => releaseChore(scope, due));
  }
}
