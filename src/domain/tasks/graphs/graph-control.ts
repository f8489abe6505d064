import { z } from "zod";
import * as field from "../../../core/fields.ts";
import type { GraphStatus } from "../../../core/vocabulary.ts";
import type { HostContext, TeamContext } from "../../kernel/context.ts";
import { owner, teamOperation } from "../../kernel/operation.ts";
import { graphView, viewGraph } from "./graph-view.ts";
import type { Graph } from "./graphs.ts";
import { checkStatus, graphNamed } from "./graphs.ts";

export const graph_id = field.reference.describe("Its id or name.");

export async function teamOfGraph({ tx }: HostContext, { graph_id: id }: { graph_id: string }) {
  return (await tx.selectFrom("graphs").select("team_id").where("id", "=", id).executeTakeFirst())?.team_id;
}

export const graphControl = <Name extends string>(
  name: Name,
  description: string,
  from: GraphStatus[],
  act: (context: TeamContext, graph: Graph) => Promise<Graph>,
) =>
  teamOperation({
    name,
    description,
    allow: owner,
    teamOf: teamOfGraph,
    input: z.object({ graph_id }),
    output: graphView,
    async run(context, input) {
      const graph = await graphNamed(context, input.graph_id);
      checkStatus(graph, ...from);
      return viewGraph(context, await act(context, graph));
    },
  });
