import type { TeamContext } from "../../domain/kernel/context.ts";
import type { CommandContext } from "../../domain/tasks/commands/team-commands.ts";
import type { Attempt } from "../../domain/tasks/graphs/attempts.ts";
import { machineOf, repositoryOf } from "../../domain/tasks/graphs/graph-repository.ts";
import type { Graph, Node } from "../../domain/tasks/graphs/graphs.ts";
import { checkoutAt } from "../../domain/tasks/graphs/worktree-names.ts";

/** The host's own work on an attempt at one stage, and what was so when it began. */
export interface AttemptStep extends CommandContext {
  graph: Graph;
  node: Node;
  attempt: Attempt;
  check: string | null;
  signal: AbortSignal;
  /** Does nothing if the attempt has been cancelled, moved on or taken over meanwhile. */
  change(work: (context: TeamContext, attempt: Attempt) => Promise<unknown>): Promise<void>;
}

export function checkoutOf(step: AttemptStep) {
  const { graph, attempt } = step;
  return checkoutAt(repositoryOf(machineOf(step), graph), attempt.worktree ?? "", attempt.branch);
}
