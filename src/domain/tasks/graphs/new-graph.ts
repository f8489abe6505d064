import type { Actor } from "../../../core/actor.ts";
import { nameOf } from "../../../core/actor.ts";
import { Refusal, StoreFailure } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { authorOf } from "../../knowledge/authorship.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import type { Goal } from "../goals/goals.ts";
import { settleGoal } from "../goals/goals.ts";
import { beginGraph, offerDraft, planNodes } from "./drafts.ts";
import type { GraphLocation } from "./graph-repository.ts";
import { createGraphBranch, locationFor } from "./graph-repository.ts";
import type { Graph } from "./graphs.ts";
import type { PlannedNode } from "./plan.ts";

interface NewGraph {
  name: string;
  tasks: PlannedNode[];
  starts: boolean;
  base?: string | null | undefined;
  baseCommit?: string | null | undefined;
}

type Make = (goal: Goal | undefined) => Promise<{ graph: Graph; warnings: string[] }>;

async function insertDraft(
  context: TeamContext & { actor: Actor },
  draft: GraphLocation & Pick<Graph, "id" | "name" | "lands_on" | "base_commit" | "goal_id">,
): Promise<Graph> {
  const { tx, team, actor, now } = context;
  screenOrRefuse(context, authorOf(actor), "The name", [draft.name]);
  context.emit("graph.updated", { id: draft.id, status: "draft" });
  return tx
    .insertInto("graphs")
    .values({
      ...draft,
      team_id: team.id,
      status: "draft",
      creator: nameOf(actor),
      revision: 1,
      created_at: now,
      updated_at: now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/**
 * Makes a graph, and starts it in the same change if it is to start, so that no crash can leave it waiting. Its branch is made
 * first, and taken away if the plan is refused. `inChange` runs in that change, and calls `make` with the graph's goal.
 */
export async function makeGraph<Result>(
  steps: StepwiseContext,
  { name, tasks, starts, base, baseCommit = null }: NewGraph,
  inChange: (context: TeamContext & { actor: Actor }, make: Make) => Promise<Result>,
): Promise<Result> {
  const id = newId("graph");
  const draft = {
    id,
    name,
    lands_on: base ?? steps.team.base,
    base_commit: baseCommit,
    ...(await locationFor(steps, { id, name }, tasks)),
  };
  const branch = starts ? await createGraphBranch(steps, draft) : undefined;
  const make =
    (context: TeamContext & { actor: Actor }): Make =>
    async (goal) => {
      const graph = await insertDraft(context, { ...draft, goal_id: goal?.id ?? null });
      await planNodes(context, graph, tasks);
      if (goal) await settleGoal(context, goal.id, "planned", id);
      if (branch) return beginGraph(context, graph, branch);
      await offerDraft(context, graph);
      return { graph, warnings: [] };
    };
  try {
    return await steps.change((context) => inChange(context, make(context)));
  } catch (error) {
    // After a failure of the store the change may have been made after all.
    if (error instanceof Refusal && !(error instanceof StoreFailure)) await branch?.discard();
    throw error;
  }
}
