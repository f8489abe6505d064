import * as field from "../../../core/fields.ts";
import { z } from "zod";
import type { GraphStatus } from "../../../core/vocabulary.ts";
import type { HostScope, Scope } from "../../kernel/context.ts";
import { owner, teamOperation } from "../../kernel/operation.ts";
import { graphView, viewGraph } from "./graph-view.ts";
import type { Graph } from "./graphs.ts";
import { checkStatus, graphNamed } from "./graphs.ts";

export const graph_id = field.reference.describe("Its id or name.");

export async function teamOf({ tx }: HostScope, { graph_id: id }: { graph_id: string }) {
  return (await tx.selectFrom("graphs").select("team_id").where("id", "=", id).executeTakeFirst())?.team_id;
}

export const control = <Name extends string>(
  name: Name,
  description: string,
  from: GraphStatus[],
  act: (scope: Scope, graph: Graph) => Promise<Graph>,
) =>
  teamOperation({
    name,
    description,
    allow: owner,
    teamOf,
    input: z.object({ graph_id }),
    output: graphView,
    async run(scope, input) {
      const graph = await graphNamed(scope, input.graph_id);
      checkStatus(graph, ...from);
      return viewGraph(scope, await act(scope, graph));
    },
  });
