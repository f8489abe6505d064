import { resolve } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { Slots } from "../../core/slots.ts";
import { clipMiddle, listOf } from "../../core/text.ts";
import type { Git } from "../../workspace/git/git.ts";
import { gitIn } from "../../workspace/git/git.ts";
import type { Steps } from "../operation.ts";
import type { Graph } from "./graphs.ts";
import { checkStatus, updateGraph } from "./graphs.ts";
import { verifyMerge } from "./verifying.ts";
import {
  discardTrials,
  discardWorktree,
  fastForward,
  isAncestor,
  repositoryAt,
  tipOf,
  trialMerge,
  trialWorktree,
} from "./worktrees.ts";

const oneAtATime = new Slots(1);

/** If the user's branch has moved on, the two are merged and checked aside, so that a failure leaves the checkout alone. */
async function mergeAside(
  { services, team, settings, signal }: Steps,
  graph: Graph,
  git: Git,
  head: string,
  tip: string,
): Promise<string> {
  const path = trialWorktree(services, `${graph.branch}--landing`);
  try {
    const { merged, conflicts } = await trialMerge(
      git,
      { path, git: gitIn(path, settings.env) },
      head,
      tip,
      `Merge ${graph.branch}`,
    );
    if (!merged)
      throw new Refusal(
        "conflict",
        `Your branch conflicts with the graph's in ${listOf(conflicts)}. Nothing was changed. Merge ${graph.branch} by hand.`,
      );
    const { failure, output } = await verifyMerge(
      services,
      team,
      team.check_command,
      resolve(path, graph.prefix),
      signal,
    );
    if (failure)
      throw new Refusal(
        "conflict",
        `With your newer commits: ${failure} Nothing was changed.\n${clipMiddle(output, 4000)}`,
      );
    return merged;
  } finally {
    await discardWorktree(git, path);
  }
}

/** Takes a finished graph's branch into the branch that the user has checked out. */
export async function land(steps: Steps, graph: Graph): Promise<Graph> {
  checkStatus(graph, "completed");
  const { branch, workspace } = graph;
  if (!branch || !workspace)
    throw new Refusal("conflict", `${graph.name} changed no files, so there is nothing to land.`);
  return oneAtATime.during(async () => {
    const git = gitIn(workspace, steps.settings.env);
    const [{ head }, tip] = [await repositoryAt(git), await tipOf(git, branch)];
    await git.checkIsSettled();
    let landed = graph.landed ?? head;
    if (!(await isAncestor(git, tip, head))) {
      landed = (await isAncestor(git, head, tip)) ? tip : await mergeAside(steps, graph, git, head, tip);
      await fastForward(git, landed);
    }
    await discardTrials(git, steps.settings, branch);
    return steps.change((scope) => updateGraph(scope, graph.id, { landed }));
  }, steps.signal);
}
