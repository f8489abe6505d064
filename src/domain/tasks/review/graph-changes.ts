// The two commits between which a graph's work lies.

import { z } from "zod";
import type { Changes } from "../../../workspace/git/changes.ts";
import { changesView } from "../../../workspace/git/changes.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { machineOf, repositoryOf } from "../graphs/graph-repository.ts";
import type { Graph } from "../graphs/graphs.ts";

/** A graph from store format 9 has no base on record, but each of its attempts has one, and the oldest is the graph's. */
export async function baseOf({ tx }: TeamContext, graph: Graph, repository: Repository): Promise<string | undefined> {
  if (graph.base) return graph.base;
  const attempts = tx.selectFrom("attempts").select("base").where("graph_id", "=", graph.id);
  const bases = await attempts.where("base", "is not", null).orderBy("id").limit(200).execute();
  return repository.git.ask(["merge-base", "--octopus", ...bases.map(({ base }) => base ?? "")]);
}

/** Undefined for a graph that has no branch yet, or changes no files. Once its branch is cleaned away, its landing stands in. */
export async function spanOf(steps: StepwiseContext, graph: Graph) {
  if (!graph.branch || graph.status === "draft") return undefined;
  const repository = repositoryOf(machineOf(steps), graph);
  const { landed, landed_from, landed_head } = graph;
  const kept = landed_head && (await repository.hasCommit(landed_head)) ? landed_head : undefined;
  if (!kept && landed && landed_from) return { repository, base: landed_from, head: landed };
  const head = kept ?? (await repository.findBranch(graph.branch));
  if (!head) return undefined;
  // While a graph catches up, its base is a commit that its branch does not hold yet.
  const base = await repository.git.ask(["merge-base", (await baseOf(steps, graph, repository)) ?? head, head]);
  return { repository, base: base ?? head, head };
}

export type Span = NonNullable<Awaited<ReturnType<typeof spanOf>>>;

export const changedFileView = changesView.element.extend({ additions: z.number(), deletions: z.number() });

export function withLineCounts(file: Changes[number]): z.output<typeof changedFileView> {
  const start = file.diff.search(/^@@/m);
  const hunks = start < 0 ? "" : file.diff.slice(start);
  return { ...file, additions: hunks.split("\n+").length - 1, deletions: hunks.split("\n-").length - 1 };
}

/** The graph's branch as the operator saw it before it became what it is now. */
export const earlierLook = ({ last_look, previous_look }: Graph, head: string) =>
  last_look === head ? previous_look : last_look;

export async function noteLook({ tx }: TeamContext, { id, last_look }: Graph, head: string): Promise<void> {
  if (last_look !== head)
    await tx.updateTable("graphs").set({ last_look: head, previous_look: last_look }).where("id", "=", id).execute();
}
