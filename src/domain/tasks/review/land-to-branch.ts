import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Refusal } from "../../../core/errors.ts";
import { KeyedLock } from "../../../core/semaphore.ts";
import { clipMiddle, plural, quote, someOf } from "../../../core/text.ts";
import { readIndex } from "../../../workspace/checkouts/snapshot.ts";
import { fastForward, HeadMoved } from "../../../workspace/checkouts/user-checkout.ts";
import { asText, differences } from "../../../workspace/git/changes.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import type { Graph } from "../graphs/graphs.ts";
import { checkStatus, graphNamed, hasWorkToLand, updateGraph } from "../graphs/graphs.ts";
import { verifyMerge } from "../graphs/setup-and-check.ts";
import { checkoutAt, trialCheckout, worktreeFor } from "../graphs/worktree-names.ts";

const landings = new KeyedLock();

/** How often to start again because the user's branch moved while the merge was being checked. */
const TRIES = 3;

interface Landing {
  steps: StepwiseContext;
  graph: Graph & { branch: string };
  repository: Repository;
  /** The branch that takes the work, or null for a detached HEAD. */
  target: string | null;
}

const nameOf = ({ target }: Landing) => target ?? "the detached HEAD";

/** A graph from store format 9 has no base on record, but each of its attempts has one, and the oldest is the graph's. */
async function baseOf({ steps, graph, repository }: Landing): Promise<string | undefined> {
  if (graph.base) return graph.base;
  const attempts = steps.tx.selectFrom("attempts").select("base").where("graph_id", "=", graph.id);
  const bases = await attempts.where("base", "is not", null).orderBy("id").limit(200).execute();
  return repository.git.ask(["merge-base", "--octopus", ...bases.map(({ base }) => base ?? "")]);
}

async function checkBringsOnlyItsOwn(landing: Landing, head: string): Promise<void> {
  const { graph, repository } = landing;
  const base = await baseOf(landing);
  const foreign = base ? Number(await repository.git.run(["rev-list", "--count", `${head}..${base}`])) : 0;
  if (foreign === 0) return;
  const from = graph.base_branch ?? base?.slice(0, 10);
  const anyway = landing.target ? ` To land it there all the same, say so: --into ${landing.target}.` : "";
  throw new Refusal(
    "conflict",
    `${graph.name} started from ${from}, so landing it on ${nameOf(landing)} would bring in ${plural(foreign, "commit")} that the graph did not make. Nothing was changed. Check out the branch that it is for.${anyway}`,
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
    new Refusal("conflict", `${why} Nothing was changed on ${nameOf(landing)}.\n${clipMiddle(output, 6000)}`.trimEnd());
  const trial = trialCheckout(steps.services, repository, `${graph.branch}--landing`);
  try {
    await trial.create(isAhead ? tip : head);
    const { head: merged, conflicts } = await trial.merge(tip, `Merge ${graph.branch}`);
    if (conflicts.length > 0)
      throw refuse(`Your branch conflicts with the graph's in ${someOf(conflicts)}. Merge ${graph.branch} by hand.`);
    const { failed } = await verifyMerge(steps, trial, graph.prefix, check ? [check] : []);
    if (failed) throw refuse(`${isAhead ? "" : "With your newer commits: "}${failed.failure}`, failed.output);
    return merged;
  } finally {
    await trial.discard();
  }
}

/** False if the branch is no longer at `from`. */
async function advance(landing: Landing, from: string, to: string): Promise<boolean> {
  const { repository, target } = landing;
  if (target && target !== (await repository.currentBranch())) return repository.moveBranch(target, from, to);
  try {
    repository.checkIsSettled();
    await fastForward(repository, target, from, to);
    return true;
  } catch (error) {
    if (error instanceof HeadMoved) return false;
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, `It could not be landed on ${nameOf(landing)}. ${error.message}`).because(error);
  }
}

async function mergeIn(landing: Landing, { isChosen }: { isChosen: boolean }): Promise<string> {
  const { graph, repository, target } = landing;
  const tip = await repository.tipOf(graph.branch);
  for (let tries = 0; tries < TRIES; tries++) {
    const head = target ? await repository.tipOf(target) : await repository.head();
    if (await repository.isAncestor(tip, head))
      return graph.landed && (await repository.isAncestor(graph.landed, head)) ? graph.landed : head;
    if (!isChosen) await checkBringsOnlyItsOwn(landing, head);
    if (!graph.base) await checkKeepsSparseFiles(landing, head, tip);
    const merged = await checkedMerge(landing, head, tip);
    if (await advance(landing, head, merged)) return merged;
  }
  throw new Refusal("conflict", `${nameOf(landing)} keeps moving, so nothing was landed. Try again.`);
}

/** Those of every host that has merged into the graph's branch. */
async function discardTrials({ steps: { settings }, graph, repository }: Landing): Promise<void> {
  const name = basename(worktreeFor(settings, graph.branch));
  for (const entry of existsSync(settings.worktrees) ? readdirSync(settings.worktrees) : []) {
    if (entry === name || entry.startsWith(`${name}--host_`))
      await checkoutAt(repository, join(settings.worktrees, entry)).discard();
  }
}

/** Takes a finished graph's branch into the branch that `into` names, or else the one that the user has checked out. */
export function land(steps: StepwiseContext, id: string, into: string | undefined): Promise<Graph> {
  async function landNow(): Promise<Graph> {
    const graph = await graphNamed(steps, id);
    checkStatus(graph, "completed");
    const { branch } = graph;
    const nothingToLand = new Refusal("conflict", `${graph.name} changed no files, so there is nothing to land.`);
    if (!branch) throw nothingToLand;
    const repository = repositoryOf(machineOf(steps), graph);
    // The user may have added commits of their own to the branch.
    const hasOtherCommits = graph.base !== null && graph.base !== (await repository.tipOf(branch));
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

    const landing = { steps, graph: { ...graph, branch }, repository, target };
    const landed = await mergeIn(landing, { isChosen: into !== undefined });
    const result = await steps.change((context) => updateGraph(context, id, { landed, landed_branch: target }));
    await discardTrials(landing);
    return result;
  }
  return landings.run(id, landNow, steps.signal);
}
