import { z } from "zod";
import { iso } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { evidenceKinds } from "../../../core/vocabulary.ts";
import { everyone, owner, reviewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { checkRevision } from "../../kernel/revision.ts";
import { authorOf } from "../../knowledge/authorship.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import { resetBreaker } from "../../messaging/breaker.ts";
import { goalById, goalInHand } from "../goals/goals.ts";
import { deleteDraft, offerDraft, planNodes, prepareStart } from "./drafts.ts";
import { graph_id, graphControl, teamOfGraph } from "./graph-control.ts";
import { locationFor } from "./graph-repository.ts";
import { graphSummary, graphView, summariseGraph, viewGraph } from "./graph-view.ts";
import { checkStatus, graphNamed, graphsOf, isPassedCheck, updateGraph } from "./graphs.ts";
import { makeGraph } from "./new-graph.ts";
import { plannedNode } from "./plan.ts";

const plan = { name: field.line, tasks: z.array(plannedNode).min(1) };

export const graphCreate = stepwiseOperation({
  name: "graph_create",
  description:
    "Draft a graph of tasks for the host to schedule, check and merge. It waits for the operator, unless its goal says to start.",
  allow: reviewers,
  reach: "coordinator",
  ownerArguments: ["tasks.check"],
  input: z.object({ ...plan, goal_id: field.optionalLine.describe("The operator's goal that it is for.") }),
  output: graphView,
  async run(steps, { name, tasks, goal_id }) {
    const goal = goal_id ? await goalById(steps, goal_id) : await goalInHand(steps, steps.actor);
    return makeGraph(
      steps,
      { name, tasks, starts: goal?.starts === 1, base: goal?.base, baseCommit: goal?.base_commit },
      async (context, make) => {
        // One goal allows one graph to start.
        const { status, graph_id } = goal ? await goalById(context, goal.id) : { status: "planning", graph_id: null };
        if (status !== "planning")
          throw new Refusal(
            "conflict",
            `goal_id: that goal ${graph_id ? `already has the graph ${graph_id}` : "was dropped"}.`,
          );
        return viewGraph(context, (await make(goal)).graph);
      },
    );
  },
});

export const graphUpdate = stepwiseOperation({
  name: "graph_update",
  description: "Replace a draft's name and tasks.",
  allow: reviewers,
  reach: "coordinator",
  ownerArguments: ["tasks.check"],
  teamOf: teamOfGraph,
  input: z.object({ graph_id, expected_revision: field.count.optional(), ...plan }),
  output: graphView,
  async run(steps, { graph_id, expected_revision, name, tasks }) {
    const { id } = await graphNamed(steps, graph_id);
    const site = await locationFor(steps, { id, name }, tasks);
    return steps.change(async (context) => {
      const draft = await graphNamed(context, id);
      checkStatus(draft, "draft");
      checkRevision(draft, expected_revision);
      screenOrRefuse(context, authorOf(context.actor), "The name", [name]);
      const graph = await updateGraph(context, id, { ...site, name });
      await planNodes(context, graph, tasks);
      await offerDraft(context, graph);
      return viewGraph(context, graph);
    });
  },
});

export const graphDelete = teamOperation({
  name: "graph_delete",
  description: "Delete a draft and its tasks. A graph that has been started is cancelled instead.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({ graph_id, expected_revision: field.count.optional() }),
  output: graphSummary,
  async run(context, { graph_id, expected_revision }) {
    const draft = await graphNamed(context, graph_id);
    checkStatus(draft, "draft");
    checkRevision(draft, expected_revision);
    const last = await summariseGraph(context, draft);
    await deleteDraft(context, draft);
    return last;
  },
});

export const graphStart = stepwiseOperation({
  name: "graph_start",
  description: "Start a draft. Its branch is cut from the last commit of its base.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({ graph_id, expected_revision: field.count.optional() }),
  output: graphView.extend({ warnings: z.array(z.string()) }),
  async run(steps, { graph_id, expected_revision }) {
    const draft = await graphNamed(steps, graph_id);
    checkStatus(draft, "draft");
    checkRevision(draft, expected_revision);
    const start = await prepareStart(steps, draft);
    return steps.change(async (context) => {
      const { graph, warnings } = await start(context);
      return { ...(await viewGraph(context, graph)), warnings };
    });
  },
});

export const graphPause = graphControl(
  "graph_pause",
  "Start and merge nothing more. Members finish the attempts that they have.",
  ["running"],
  (context, { id }) => updateGraph(context, id, { status: "paused" }),
);

export const graphResume = graphControl(
  "graph_resume",
  "Let a paused graph go on.",
  ["paused"],
  async (context, { id }) => {
    await resetBreaker(context);
    return updateGraph(context, id, { status: "running" });
  },
);

export const graphGet = teamOperation({
  name: "graph_get",
  description: "Show a graph with its tasks, their attempts, and why each stands where it does.",
  allow: everyone,
  reach: "coordinator",
  effect: "reads",
  teamOf: teamOfGraph,
  input: z.object({ graph_id }),
  output: graphView,
  run: async (context, input) => viewGraph(context, await graphNamed(context, input.graph_id)),
});

export const graphList = teamOperation({
  name: "graph_list",
  description: "List a team's graphs, newest first.",
  allow: everyone,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(graphSummary),
  async run(context, input) {
    const page = await readPage(graphsOf(context), "id", input, "desc");
    const items = [];
    for (const graph of page.items) items.push(await summariseGraph(context, graph));
    return { ...page, items };
  },
});

export const graphEvidence = teamOperation({
  name: "graph_evidence",
  description:
    "The record of a graph or one of its tasks, oldest first: starts, waits, skips, checks, reviews and merges.",
  allow: everyone,
  effect: "reads",
  teamOf: teamOfGraph,
  input: z.object({ graph_id, task_id: field.optionalLine, ...pageInput }),
  output: pageOf(
    z.object({
      id: z.string(),
      taskId: z.string(),
      attemptId: z.string().nullable(),
      kind: z.enum(evidenceKinds),
      text: z.string(),
      passed: z.boolean().describe("It is of a check that passed."),
      output: z.string().nullable(),
      outputId: z.string().nullable().describe("Set if the output is an excerpt. output_read has the whole."),
      at: z.string(),
    }),
  ),
  async run(context, input) {
    const all = context.tx
      .selectFrom("evidence")
      .selectAll()
      .where("graph_id", "=", (await graphNamed(context, input.graph_id)).id);
    const page = await readPage(input.task_id ? all.where("task_id", "=", input.task_id) : all, "id", input);
    return mapPage(
      page,
      ({ id, task_id: taskId, attempt_id: attemptId, kind, text, output, output_id: outputId, at }) => ({
        id,
        taskId,
        attemptId,
        kind,
        text,
        passed: isPassedCheck({ kind, text }),
        output,
        outputId,
        at: iso(at),
      }),
    );
  },
});
