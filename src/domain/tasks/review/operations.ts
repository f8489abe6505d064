import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { changesBetween } from "../../../workspace/git/changes.ts";
import { owner, ownerAndViewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { checkRevision, expectedRevision } from "../../kernel/revision.ts";
import { graph_id, teamOfGraph } from "../graphs/graph-control.ts";
import { graphSummary, graphView, summariseGraph, viewGraph } from "../graphs/graph-view.ts";
import type { Graph } from "../graphs/graphs.ts";
import { graphNamed, graphsOf } from "../graphs/graphs.ts";
import { catchUp } from "./catch-up.ts";
import { prepareChanges, startFollowUp } from "./change-requests.ts";
import { cleanUp, remnantView } from "./clean-up.ts";
import { lineComment } from "./comment-authors.ts";
import { changedFileView, earlierLook, noteLook, spanOf, withLineCounts } from "./graph-changes.ts";
import { resultOf, resultView } from "./graph-result.ts";
import { land } from "./land-to-branch.ts";
import { revert } from "./revert.ts";
import { landings } from "./user-branch.ts";

const withWarnings = graphSummary.extend({ warnings: z.array(z.string()) });

export const graphDiff = stepwiseOperation({
  name: "graph_diff",
  description: "All that a graph's merged tasks have changed, against its base.",
  allow: ownerAndViewers,
  effect: "reads",
  teamOf: teamOfGraph,
  input: z.object({
    graph_id,
    since_last_look: z.boolean().optional().describe("Only what has changed since `lastLook`."),
  }),
  output: z.object({
    files: z.array(changedFileView),
    base: z.string().nullable(),
    head: z.string().nullable(),
    lastLook: z.string().nullable().describe("The earlier head that the operator last saw, if there is one."),
  }),
  async run(steps, { graph_id, since_last_look }) {
    const graph = await graphNamed(steps, graph_id);
    const span = await spanOf(steps, graph);
    if (!span) return { files: [], base: null, head: null, lastLook: null };
    const { repository, head } = span;
    const lastLook = earlierLook(graph, head);
    const base = (since_last_look && lastLook) || span.base;
    return { files: (await changesBetween(repository.git, base, head)).map(withLineCounts), base, head, lastLook };
  },
});

export const graphMarkSeen = stepwiseOperation({
  name: "graph_mark_seen",
  description:
    "Note that the operator has looked at a graph's diff, so that a later one can show what has changed since.",
  allow: owner,
  reach: "direct",
  effect: "notes",
  teamOf: teamOfGraph,
  input: z.object({ graph_id, head: z.string().regex(/^[0-9a-f]{40,64}$/, "must be the head that graph_diff gave") }),
  output: z.object({}),
  async run({ change }, { graph_id, head }) {
    await change(async (context) => noteLook(context, await graphNamed(context, graph_id), head));
    return {};
  },
});

export const graphResult = teamOperation({
  name: "graph_result",
  description:
    "What came of a graph: its goal, its tasks' summaries, their checks, the reviewers' findings and the cost.",
  allow: ownerAndViewers,
  effect: "reads",
  teamOf: teamOfGraph,
  input: z.object({ graph_id }),
  output: resultView,
  run: async (context, input) => resultOf(context, await graphNamed(context, input.graph_id)),
});

export const graphRequestChanges = stepwiseOperation({
  name: "graph_request_changes",
  description:
    "Send a completed graph back with comments, each to whoever wrote its line. For a graph that has landed, it starts a follow-up graph and gives that.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({
    graph_id,
    comment: z.string().max(20_000).optional().describe("On the whole."),
    comments: z.array(lineComment).max(200).optional(),
    head: field.optionalLine.describe("Refuse unless this is still the head that graph_diff gave."),
  }),
  output: graphView,
  async run(steps, { graph_id, ...request }) {
    const { id } = await graphNamed(steps, graph_id);
    async function requestChanges(): Promise<Graph> {
      const graph = await graphNamed(steps, id);
      return graph.landed
        ? startFollowUp(steps, graph, request)
        : steps.change(await prepareChanges(steps, graph, request));
    }
    return viewGraph(steps, await landings.run(id, requestChanges, steps.signal));
  },
});

export const graphCatchUp = stepwiseOperation({
  name: "graph_catch_up",
  description:
    "Merge a completed graph's base branch into it, as a task that is checked. A conflict goes to the graph's last author.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({ graph_id }),
  output: graphView,
  async run(steps, { graph_id }) {
    const { id } = await graphNamed(steps, graph_id);
    return viewGraph(
      steps,
      await landings.run(id, async () => catchUp(steps, await graphNamed(steps, id)), steps.signal),
    );
  },
});

export const graphLand = stepwiseOperation({
  name: "graph_land",
  description:
    "Merge a completed graph's branch into its base, or else the branch that is checked out in the workspace.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({
    graph_id,
    into: field.optionalLine.describe(
      "The branch to land on, even if that brings in commits that the graph did not make.",
    ),
    squash: z.boolean().optional().describe("Land it as one commit."),
    message: field.text
      .max(20_000)
      .optional()
      .describe("That commit's message. Default: graph_result's `commitMessage`."),
    expected_revision: expectedRevision,
  }),
  output: withWarnings,
  async run(steps, { graph_id, expected_revision, ...options }) {
    if (options.message && !options.squash) throw new Refusal("invalid", "message: goes only with squash.");
    const graph = await graphNamed(steps, graph_id);
    checkRevision(graph, expected_revision);
    return land(steps, graph.id, options, async (noteLanding, warnings) => ({
      ...(await summariseGraph(steps, await steps.change(noteLanding))),
      warnings,
    }));
  },
});

export const graphRevert = stepwiseOperation({
  name: "graph_revert",
  description: "Undo a landed graph with a new commit on the branch that it landed on.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({ graph_id }),
  output: withWarnings,
  async run(steps, { graph_id }) {
    const { graph, warnings } = await revert(steps, (await graphNamed(steps, graph_id)).id);
    return { ...(await summariseGraph(steps, graph)), warnings };
  },
});

export const graphClean = stepwiseOperation({
  name: "graph_clean",
  description: "List and remove the folders and branches that completed and cancelled graphs have left.",
  allow: owner,
  reach: "direct",
  whenArchived: true,
  input: z.object({
    graph_id: graph_id.optional().describe("Default: all of them."),
    remove: z
      .enum(["nothing", "merged", "all"])
      .default("merged")
      .describe("Only `all` removes work that is nowhere else."),
  }),
  output: z.object({ items: z.array(remnantView) }),
  async run(steps, { graph_id, remove }) {
    const ended = graphsOf(steps).where("status", "in", ["completed", "cancelled"]).where("branch", "is not", null);
    const graphs = graph_id ? [await graphNamed(steps, graph_id)] : await ended.orderBy("id").execute();
    const items = [];
    for (const graph of graphs) items.push(...(await cleanUp(steps, graph, remove)));
    return { items };
  },
});
