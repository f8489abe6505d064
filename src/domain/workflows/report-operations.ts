import { sql } from "kysely";
import { z } from "zod";
import { iso } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import { unpack } from "../../store/columns.ts";
import type { Approval } from "../approvals/inbox.ts";
import { pendingApprovals } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { owner, ownerAndViewers, teamOperation } from "../kernel/operation.ts";
import { countPendingEntries } from "../knowledge/decisions/entries.ts";
import { spendView, turnSums, viewSpend } from "../spend/turn-sums.ts";
import { titleOf, unplannedGoals } from "../tasks/goals/goals.ts";
import type { Graph } from "../tasks/graphs/graphs.ts";
import { asNode, graphsOf, hasWorkToLand } from "../tasks/graphs/graphs.ts";
import { openPullRequests } from "../tasks/graphs/pull-request-view.ts";
import { reviewSubject } from "../tasks/graphs/ready-queues.ts";
import { taskSubject, tasksOf } from "../tasks/tasks.ts";
import { pullSubject } from "./forges/endings.ts";
import { graphsToReview, stoppagesOf } from "./stoppages.ts";

const MOST_OF_A_KIND = 100;

const entryView = z.object({
  id: z.string().describe("Of the goal, graph, board task or item of the inbox."),
  kind: z.enum(["goal", "graph", "task", "item", "stoppage"]),
  text: z.string(),
  graphId: z.string().nullable(),
  approvalId: z.string().nullable(),
});

type Entry = z.output<typeof entryView>;

const since = z
  .union([z.iso.datetime({ offset: true }).transform(Date.parse), z.iso.date().transform(Date.parse)])
  .transform((time) => ({ time }))
  .or(field.duration.transform((ago) => ({ ago })));

async function finishedSince(context: TeamContext, time: number): Promise<Entry[]> {
  const entries: Entry[] = [];
  const graphs = graphsOf(context).where("status", "=", "completed").where("completed_at", ">", time);
  for (const graph of await graphs.orderBy("completed_at", "desc").limit(MOST_OF_A_KIND).execute()) {
    const { id, name, landed, landed_branch, reverted } = graph;
    const unlanded = async () =>
      (await hasWorkToLand(context, graph)) ? "is ready for review" : "is complete, and changed no files";
    const fate = reverted
      ? "was landed, and reverted"
      : landed
        ? `has landed on ${landed_branch ?? "a detached HEAD"}`
        : await unlanded();
    entries.push({ id, kind: "graph", text: `${name} ${fate}.`, graphId: id, approvalId: null });
  }
  const tasks = tasksOf(context)
    .selectAll()
    .where("status", "=", "completed")
    .where("graph_id", "is", null)
    .where("updated_at", ">", time);
  for (const { id, subject, owner } of await tasks.orderBy("id", "desc").limit(MOST_OF_A_KIND).execute())
    entries.push({
      id,
      kind: "task",
      text: `${subject}${owner ? ` (${owner})` : ""}`,
      graphId: null,
      approvalId: null,
    });
  return entries;
}

const goalsInPlanning = async (context: TeamContext): Promise<Entry[]> =>
  (await unplannedGoals(context).where("starts", "=", 1).limit(MOST_OF_A_KIND).execute()).map(({ id, text }) => ({
    id,
    kind: "goal",
    text: `${titleOf(text)} (being planned)`,
    graphId: null,
    approvalId: null,
  }));

const itemEntry = (item: Approval): Entry => {
  const detail = unpack(item.detail);
  return {
    id: item.id,
    kind: "item",
    text: item.summary,
    graphId: ("graphId" in detail && detail.graphId) || null,
    approvalId: item.id,
  };
};

/** What has failed and has not been dealt with, however long ago that was. */
async function failures(context: TeamContext, items: Approval[]): Promise<Entry[]> {
  const nodes = await tasksOf(context)
    .selectAll()
    .where("status", "=", "failed")
    .orderBy("id", "desc")
    .limit(MOST_OF_A_KIND)
    .execute();
  const isFailedTurn = ({ detail }: Approval) => ["failure", "setup"].includes(Object(unpack(detail)).cause);
  return [
    ...nodes.map(asNode).map(
      ({ id, graph_id, key, topic, reason }): Entry => ({
        id: graph_id,
        kind: "graph",
        text: `Task ${key} of ${topic}: ${reason}`,
        graphId: graph_id,
        approvalId: items.find(({ subject }) => subject === taskSubject(id))?.id ?? null,
      }),
    ),
    ...items.filter(isFailedTurn).map(itemEntry),
  ];
}

export const teamReport = teamOperation({
  name: "team_report",
  description:
    "What has finished, what waits for the operator, what has failed and why, and what it cost. No model is called.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({
    since: since
      .optional()
      .describe("An ISO time, or a duration ago. Default: when the report was last marked as seen."),
  }),
  output: z.object({
    team: z.string(),
    since: z.string(),
    until: z.string().describe("team_report_seen takes it."),
    finished: z.array(entryView),
    running: z.array(entryView),
    waiting: z.array(entryView),
    proposals: z.number().describe("How many proposed decisions wait for review. They hold no work up."),
    failed: z.array(entryView),
    spend: spendView,
  }),
  async run(context, input) {
    const { team, now } = context;
    const asked = input.since && ("ago" in input.since ? now - input.since.ago : input.since.time);
    const from = asked ?? team.report_seen_at ?? team.created_at;
    // What happened at the very time of the last report was in it.
    const after = asked === undefined && team.report_seen_at !== null ? from : from - 1;
    const items = await pendingApprovals(context).selectAll().orderBy("id").limit(MOST_OF_A_KIND).execute();
    const failed = await failures(context, items);
    const stoppages = (await stoppagesOf(context)).filter(({ kind, approvalId }) => !approvalId && kind !== "task");
    const dismissed = (await graphsToReview(context)).filter(
      (graph) => !items.some(({ subject }) => subject === reviewSubject(graph) || subject === pullSubject(graph)),
    );
    const graphEntry = ({ id }: Graph, text: string): Entry => ({
      id,
      kind: "graph",
      text,
      graphId: id,
      approvalId: null,
    });
    const running = await graphsOf(context)
      .where("status", "=", "running")
      .orderBy("id")
      .limit(MOST_OF_A_KIND)
      .execute();
    const pulls = await openPullRequests(context);
    /** A pull request is shown as it stands now, whether or not its item is still in the inbox. */
    const withPull = (entry: Entry): Entry => {
      const pull = pulls.find(({ graphId }) => graphId === entry.graphId);
      return pull ? { ...entry, text: `${pull.graph}: ${pull.summary} ${pull.url}` } : entry;
    };
    const spent = turnSums(context).where(sql`coalesce(ended_at, ${now + 1})`, ">", after);
    return {
      team: team.name,
      since: iso(from),
      until: iso(now),
      finished: await finishedSince(context, after),
      running: [
        ...(await goalsInPlanning(context)),
        ...running.map((graph) => withPull(graphEntry(graph, graph.name))),
      ],
      waiting: [
        ...items.map((item) => (item.kind === "review" ? withPull(itemEntry(item)) : itemEntry(item))),
        ...dismissed.map((graph) => withPull(graphEntry(graph, `${graph.name} is ready for review.`))),
        ...stoppages.map(
          ({ kind, name, text }): Entry => ({
            id: name,
            kind: "stoppage",
            text: kind === "topic" || kind === "member" ? `${name}: ${text}` : text,
            graphId: kind === "graph" ? name : null,
            approvalId: null,
          }),
        ),
      ],
      proposals: await countPendingEntries(context),
      failed,
      spend: viewSpend(await spent.executeTakeFirstOrThrow()),
    };
  },
});

export const teamReportSeen = teamOperation({
  name: "team_report_seen",
  description: "Note that the operator has read the report, so that the next one starts from there.",
  allow: owner,
  reach: "direct",
  effect: "notes",
  input: z.object({ until: z.iso.datetime({ offset: true }).describe("As team_report gave it.") }),
  output: z.object({}),
  async run({ tx, team, now, emit }, { until }) {
    const report_seen_at = Math.max(Math.min(Date.parse(until), now), team.report_seen_at ?? 0);
    await tx.updateTable("teams").set({ report_seen_at }).where("id", "=", team.id).execute();
    emit("team.updated", {});
    return {};
  },
});
