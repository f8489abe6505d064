import { Refusal } from "../../../core/errors.ts";
import { clipMiddle, plural, quote, someOf } from "../../../core/text.ts";
import { readIndex } from "../../../workspace/checkouts/snapshot.ts";
import { asText, differences } from "../../../workspace/git/changes.ts";
import { wantsSignature } from "../../../workspace/git/signing.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import { graphCommand } from "../graphs/graph-view.ts";
import type { Graph } from "../graphs/graphs.ts";
import { checkStatus, graphNamed, hasWorkToLand, updateGraph } from "../graphs/graphs.ts";
import { reviewSubject } from "../graphs/ready-queues.ts";
import { verifyMerge } from "../graphs/setup-and-check.ts";
import { trialCheckout, trialsOf } from "../graphs/worktree-names.ts";
import { baseOf } from "./graph-changes.ts";
import { squashMessage } from "./graph-result.ts";
import type { Landing } from "./user-branch.ts";
import { commitAsUser, landings, moveUserBranch, targetInWords, treeOf } from "./user-branch.ts";

async function checkBringsOnlyItsOwn(landing: Landing, head: string): Promise<void> {
  const { steps, graph, repository } = landing;
  const base = await baseOf(steps, graph, repository);
  const foreign = base ? Number(await repository.git.run(["rev-list", "--count", `${head}..${base}`])) : 0;
  if (foreign === 0) return;
  const from = graph.base_branch ?? base?.slice(0, 10);
  const anyway = landing.target ? ` To land it there all the same, say so: --into ${landing.target}.` : "";
  throw new Refusal(
    "conflict",
    `${graph.name} started from ${from}, so landing it on ${targetInWords(landing)} would bring in ${plural(foreign, "commit")} that the graph did not make. Nothing was changed. Check out the branch that it is for.${anyway}`,
  );
}

/** In a sparse checkout, store format 9 committed the files outside it as deleted. Landing would delete them unseen. */
async function checkKeepsSparseFiles({ graph, repository }: Landing, head: string, tip: string): Promise<void> {
  const { git } = repository;
  const fork = await git.run(["merge-base", head, tip]);
  const index = await readIndex(git);
  const deleted = await differences(git, "diff-tree", "--diff-filter=D", fork, tip);
  const unseen = deleted.filter(({ path }) => index.get(path)?.isSkipped).map(({ path }) => asText(path));
  if (unseen.length === 0) return;
  throw new Refusal(
    "conflict",
    `${graph.branch} deletes files outside your sparse checkout: ${someOf(unseen)}. An earlier version of Troupe did that by mistake. Nothing was changed. Restore them on that branch from ${fork.slice(0, 10)} and land again, or merge it by hand.`,
  );
}

/** The commit to move the user's branch to. Unless the team's check has passed on exactly that, it is checked aside. */
async function checkedMerge(landing: Landing, head: string, tip: string): Promise<string> {
  const { steps, graph, repository } = landing;
  const check = steps.team.check_command;
  const isAhead = await repository.isAncestor(head, tip);
  if (isAhead && (!check || (graph.checked_commit === tip && graph.checked_by === check))) return tip;

  const refuse = (why: string, output = "") =>
    new Refusal(
      "conflict",
      `${why} Nothing was changed on ${targetInWords(landing)}.\n${clipMiddle(output, 6000)}`.trimEnd(),
    );
  const trial = trialCheckout(steps.services, repository, `${graph.branch}--landing`);
  try {
    await trial.create(isAhead ? tip : head);
    const { head: merged, conflicts } = await trial.merge(tip, `Merge ${graph.branch}`);
    if (conflicts.length > 0)
      throw refuse(
        `Your branch conflicts with the graph's in ${someOf(conflicts)}. Merge ${graph.branch} by hand, or have the team do it: ${graphCommand(steps, "catch-up", graph)}.`,
      );
    const { failed } = await verifyMerge(steps, trial, graph.prefix, check ? [check] : []);
    if (failed) throw refuse(`${isAhead ? "" : "With your newer commits: "}${failed.failure}`, failed.output);
    return merged;
  } finally {
    await trial.discard();
  }
}

export interface LandingOptions {
  into?: string | undefined;
  squash?: boolean | undefined;
  message?: string | undefined;
}

/** The checked merge as it is, or one commit with its files. A signature needs a commit of the user's own, even for a fast-forward. */
async function landingCommit(
  landing: Landing,
  head: string,
  tip: string,
  { squash, message }: LandingOptions,
): Promise<string> {
  const { steps, graph, repository, warnings } = landing;
  const merged = await checkedMerge(landing, head, tip);
  const signs = await wantsSignature(repository);
  if (!squash && !signs) return merged;
  const tree = await treeOf(repository, merged);
  if (!squash) {
    warnings.push("The tasks' own commits are not signed. To land one signed commit instead, squash.");
    return commitAsUser(landing, tree, [head, tip], `Merge ${graph.branch}`);
  }
  // A host that died after squashing has left only the record to write.
  if (tree === (await treeOf(repository, head))) return head;
  return commitAsUser(landing, tree, [head], message?.trim() || (await squashMessage(steps, graph)));
}

async function mergeIn(landing: Landing, options: LandingOptions): Promise<Partial<Graph>> {
  const { graph, repository, target } = landing;
  const tip =
    (graph.landed && !(await repository.findBranch(graph.branch)) && graph.landed_head) ||
    (await repository.tipOf(graph.branch));
  const isLandedIn = async (head: string) =>
    graph.landed !== null && (graph.landed_head ?? tip) === tip && (await repository.isAncestor(graph.landed, head));
  const { from, to } = await moveUserBranch(landing, async (head) => {
    if ((await isLandedIn(head)) || (await repository.isAncestor(tip, head))) return head;
    if (options.into === undefined) await checkBringsOnlyItsOwn(landing, head);
    if (!graph.base) await checkKeepsSparseFiles(landing, head, tip);
    return landingCommit(landing, head, tip, options);
  });
  if (await isLandedIn(from)) return { landed_branch: target };
  return { landed: to, landed_branch: target, landed_head: tip, landed_from: from === to ? null : from };
}

/**
 * Takes a finished graph's branch into the branch that `into` names, else the one that it was asked to land on, else the one
 * that the user has checked out. `record` makes the change that notes it.
 */
export function land<Result>(
  steps: StepwiseContext,
  id: string,
  options: LandingOptions,
  record: (noteLanding: (context: TeamContext) => Promise<Graph>, warnings: string[]) => Promise<Result>,
): Promise<Result> {
  async function landNow(): Promise<Result> {
    const graph = await graphNamed(steps, id);
    checkStatus(graph, "completed");
    if (graph.reverted)
      throw new Refusal(
        "conflict",
        `${graph.name} was reverted by ${graph.reverted.slice(0, 10)}. To bring it back, revert that commit.`,
      );
    const into = options.into ?? graph.lands_on;
    const { branch } = graph;
    const nothingToLand = new Refusal("conflict", `${graph.name} changed no files, so there is nothing to land.`);
    if (!branch) throw nothingToLand;
    const repository = repositoryOf(machineOf(steps), graph);
    // The user may have added commits of their own to the branch.
    const hasOtherCommits = graph.base !== null && graph.base !== (await repository.findBranch(branch));
    if (!hasOtherCommits && !(await hasWorkToLand(steps, graph))) throw nothingToLand;
    const current = await repository.currentBranch();
    const target = into ?? current;
    if (into && !(await repository.findBranch(into)))
      throw new Refusal("not-found", `into: there is no branch ${quote(into)}.`);
    if (target === branch)
      throw new Refusal(
        "conflict",
        `${branch} is the graph's own branch. Check out the one to land on, or name it with --into.`,
      );
    if (target === current) repository.checkIsSettled();

    const landing: Landing = { steps, graph: { ...graph, branch }, repository, target, warnings: [] };
    const landed = await mergeIn(landing, options);
    const result = await record(async (context) => {
      await withdrawApproval(context, reviewSubject(graph));
      return updateGraph(context, id, landed);
    }, landing.warnings);
    for (const trial of trialsOf(steps.settings, graph, repository)) await trial.discard();
    return result;
  }
  return landings.run(id, landNow, steps.signal);
}
