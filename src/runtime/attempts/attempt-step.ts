import type { Scope } from "../../domain/kernel/context.ts";
import type { CommandContext } from "../../domain/tasks/commands/team-commands.ts";
import type { Attempt } from "../../domain/tasks/graphs/attempts.ts";
import { machineOf, repositoryOf } from "../../domain/tasks/graphs/graph-repository.ts";
import type { Graph, Node } from "../../domain/tasks/graphs/graphs.ts";
import { checkoutAt } from "../../domain/tasks/graphs/worktree-names.ts";

/** The host's own work on an attempt at one stage, and what was so when it began. */
export interface Chore extends CommandContext {
  graph: Graph;
  node: Node;
  attempt: Attempt;
  check: string | null;
  signal: AbortSignal;
  /** Does nothing if the attempt has been cancelled, moved on or taken over meanwhile. */
  change(work: (scope: Scope, attempt: Attempt) => Promise<unknown>): Promise<void>;
}

export function checkoutOf(chore: Chore) {
  const { graph, attempt } = chore;
  return checkoutAt(repositoryOf(machineOf(chore), graph), attempt.worktree ?? "", attempt.branch);
}
