import type { CommandContext } from "../../domain/commands/team-commands.ts";
import type { Attempt } from "../../domain/graphs/attempts.ts";
import type { Graph, Node } from "../../domain/graphs/graphs.ts";
import { machineOf, repositoryOf } from "../../domain/graphs/site.ts";
import { checkoutAt } from "../../domain/graphs/worktrees.ts";
import type { Scope } from "../../domain/scope.ts";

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
