import { z } from "zod";
import { COORDINATOR, nameOf } from "../../../core/actor.ts";
import { iso } from "../../../core/clock.ts";
import * as field from "../../../core/fields.ts";
import { newId } from "../../../core/id.ts";
import { evidenceKinds } from "../../../core/vocabulary.ts";
import { everyone, owner, reviewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { checkRevision } from "../../kernel/revision.ts";
import { authorOf } from "../../knowledge/authorship.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import { resetBreaker } from "../../messaging/breaker.ts";
import { messageView, viewMessage } from "../../messaging/message-view.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { activeMember } from "../../teams/members.ts";
import { land } from "../review/land-to-branch.ts";
import { deleteDraft, offerDraft, planNodes, prepareStart } from "./drafts.ts";
import { graph_id, graphControl, teamOfGraph } from "./graph-control.ts";
import { locationFor } from "./graph-repository.ts";
import { graphSummary, graphView, summariseGraph, viewGraph } from "./graph-view.ts";
import { checkStatus, graphNamed, graphsOf, updateGraph } from "./graphs.ts";
import { plannedNode } from "./plan.ts";

const plan = { name: field.line, tasks: z.array(plannedNode).min(1) };

export const graphCreate = stepwiseOperation({
  name: "graph_create",
  description:
    "Draft a graph of tasks for the host to schedule, check and merge. Nothing runs until the operator starts it.",
  allow: reviewers,
  reach: "coordinator",
  ownerArguments: ["tasks.check"],
  input: z.object(plan),
  output: graphView,
  async run(steps, { name, tasks }) {
    const id = newId("graph");
    const site = await locationFor(steps, { id, name }, tasks);
    return steps.change(async (context) => {
      const { tx, team, actor, now } = context;
      screenOrRefuse(context, authorOf(actor), "The name", [name]);
      const graph = await tx
        .insertInto("graphs")
        .values({
          ...site,
          id,
          team_id: team.id,
          name,
          status: "draft",
          creator: nameOf(actor),
          revision: 1,
          created_at: now,
          updated_at: now,
        })
        .returningAll()
        .executeTakeFirstOrThrow();
      await planNodes(context, graph, tasks);
      context.emit("graph.updated", { id, status: "draft" });
      await offerDraft(context, graph, tasks);
      return viewGraph(context, graph);
    });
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
      await offerDraft(context, graph, tasks);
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

export const graphDraft = teamOperation({
  name: "graph_draft",
  description: "Ask the Coordinator to draft a graph for a goal. The draft shows in the approvals inbox.",
  allow: owner,
  input: z.object({ goal: field.text, topic: field.optionalLine }),
  output: messageView,
  async run(context, { goal, topic = "planning" }) {
    const { name: to } = await activeMember(context, COORDINATOR);
    const text = `Draft a task graph for this goal with graph_create. Keep each task small enough for one member, and mark those that change files as mutates.\n\n${goal}`;
    return viewMessage(context, await postAsOperator(context, { to, wakes: null, kind: "note", topic, text }));
  },
});

export const graphStart = stepwiseOperation({
  name: "graph_start",
  description: "Start a draft. Its branch is cut from the workspace's last commit.",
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

export const graphLand = stepwiseOperation({
  name: "graph_land",
  description: "Merge a completed graph's branch into the branch that is checked out in the workspace, or another.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({
    graph_id,
    into: field.optionalLine.describe(
      "The branch to land on, even if that brings in commits that the graph did not make.",
    ),
  }),
  output: graphSummary,
  async run(steps, { graph_id, into }) {
    const { id } = await graphNamed(steps, graph_id);
    return summariseGraph(steps, await land(steps, id, into));
  },
});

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
        output,
        outputId,
        at: iso(at),
      }),
    );
  },
});
