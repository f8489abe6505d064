// What graphs that have ended leave behind: the folders and branches of their attempts, and their own branches.

import { existsSync } from "node:fs";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { someOf } from "../../../core/text.ts";
import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import type { Graph } from "../graphs/graphs.ts";
import { checkStatus, graphNamed, hasWorkToLand } from "../graphs/graphs.ts";
import { byHand } from "../graphs/left-out-files.ts";
import { checkoutAt, trialsOf } from "../graphs/worktree-names.ts";
import { landings } from "./user-branch.ts";

export const remnantView = z.object({
  graphId: z.string(),
  graph: z.string(),
  kind: z.enum(["folder", "branch"]),
  name: z.string().describe("The folder's path, or the branch's name."),
  unmerged: z.string().nullable().describe("The work that it holds and that is nowhere else, if any."),
  removed: z.boolean(),
});

type Remnant = Pick<z.output<typeof remnantView>, "kind" | "name" | "unmerged"> & { remove(): Promise<void> };

/** The commits whose history is kept whatever is removed. A squash keeps the work of the commit that it was made from. */
async function keptCommits(context: TeamContext, graph: Graph, repository: Repository): Promise<string[]> {
  const branches = [graph.landed_branch, graph.base_branch, await repository.currentBranch()].filter(
    (name) => name && name !== graph.branch,
  );
  const kept: (string | null | undefined)[] = [];
  for (const name of branches) kept.push(await repository.findBranch(name ?? ""));
  if (graph.landed && (await isHeldBy(repository, graph.landed, kept))) kept.push(graph.landed_head);
  if (await awaitsLanding(context, graph)) kept.push(await repository.findBranch(graph.branch ?? ""));
  return kept.filter((commit) => typeof commit === "string");
}

async function isHeldBy(repository: Repository, commit: string, tips: (string | null | undefined)[]): Promise<boolean> {
  for (const tip of tips) if (tip && (await repository.isAncestor(commit, tip))) return true;
  return false;
}

const awaitsLanding = async (context: TeamContext, graph: Graph) =>
  graph.status === "completed" && !graph.landed && (await hasWorkToLand(context, graph));

async function branchRemnant(repository: Repository, name: string, kept: string[]): Promise<Remnant[]> {
  const tip = await repository.findBranch(name);
  if (!tip || (await repository.checkoutOf(name))) return [];
  const unmerged = (await isHeldBy(repository, tip, kept)) ? null : "commits that have not landed";
  return [{ kind: "branch", name, unmerged, remove: () => repository.deleteBranch(name, tip) }];
}

async function unsavedIn(checkout: Checkout): Promise<string | null> {
  try {
    const { changed, refs, ignored, inSubmodules, nestedRepositories } = await checkout.unsavedWork();
    const files = [...changed, ...byHand(ignored), ...inSubmodules, ...nestedRepositories];
    if (files.length > 0) return `files that are in no commit: ${someOf(files, 5)}`;
    return refs.length > 0 ? `commits that are only there, on ${someOf(refs, 5)}` : null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `files that could not be read: ${error.message}`;
  }
}

async function remnantsOf(steps: StepwiseContext, graph: Graph): Promise<Remnant[]> {
  const repository = repositoryOf(machineOf(steps), graph);
  const kept = await keptCommits(steps, graph, repository);
  const attempts = steps.tx
    .selectFrom("attempts")
    .select(["worktree", "branch"])
    .distinct()
    .where("graph_id", "=", graph.id);
  const remnants: Remnant[] = [];
  for (const { worktree, branch } of await attempts.orderBy("worktree").execute()) {
    const checkout = worktree && existsSync(worktree) ? checkoutAt(repository, worktree, branch) : undefined;
    const [onBranch] = branch ? await branchRemnant(repository, branch, kept) : [];
    // A folder borrows its commits from its branch, so each stays for as long as the other has work.
    const unmerged = (checkout && (await unsavedIn(checkout))) ?? onBranch?.unmerged ?? null;
    if (checkout) remnants.push({ kind: "folder", name: checkout.folder, unmerged, remove: () => checkout.discard() });
    if (onBranch)
      remnants.push({ ...onBranch, unmerged: onBranch.unmerged ?? (unmerged && "the start of its folder's work") });
  }
  if (await awaitsLanding(steps, graph)) return remnants;
  for (const trial of trialsOf(steps.settings, graph, repository))
    remnants.push({ kind: "folder", name: trial.folder, unmerged: null, remove: () => trial.discard() });
  return [...remnants, ...(await branchRemnant(repository, graph.branch ?? "", kept))];
}

/** Lists what a graph has left, having removed what `remove` says. */
export function cleanUp(steps: StepwiseContext, { id }: Graph, remove: "nothing" | "merged" | "all") {
  async function cleanNow(): Promise<z.output<typeof remnantView>[]> {
    const graph = await graphNamed(steps, id);
    checkStatus(graph, "completed", "cancelled");
    const listed = [];
    for (const { remove: discard, ...remnant } of graph.branch ? await remnantsOf(steps, graph) : []) {
      const removed = remove === "all" || (remove === "merged" && remnant.unmerged === null);
      if (removed) await discard();
      listed.push({ ...remnant, removed, graphId: graph.id, graph: graph.name });
    }
    return listed;
  }
  return landings.run(id, cleanNow, steps.signal);
}
