import { z } from "zod";
import { OPERATOR } from "../../core/actor.ts";
import * as field from "../../core/fields.ts";
import { listOf } from "../../core/text.ts";
import { mayGiveWork } from "../../store/jobs.ts";
import { pendingApprovals } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { owner, teamOperation } from "../kernel/operation.ts";
import { Wait } from "../kernel/wait.ts";
import { messageById } from "../messaging/message-log.ts";
import { goalById } from "../tasks/goals/goals.ts";
import { liveAttempts } from "../tasks/graphs/attempts.ts";
import { graphNamed, graphsOf } from "../tasks/graphs/graphs.ts";
import { hostStages } from "../tasks/graphs/stages.ts";
import { memberStatuses, noModel } from "../turns/member-status.ts";
import { reconcileTeam } from "./reconcile-team.ts";

const outcomeView = z.object({
  outcome: z.enum(["quiet", "needs-operator", "timeout"]),
  reasons: z.array(z.string()).describe("What needs the operator, or at a timeout what members are waiting for."),
});

type Outcome = z.output<typeof outcomeView>;

/** Members that are held up by the same thing share a line. */
const holdUps = (members: { name: string; detail: string | null }[]) =>
  [...new Set(members.map(({ detail }) => detail))].map(
    (detail) => `${listOf(members.filter((member) => member.detail === detail).map(({ name }) => name))}: ${detail}`,
  );

async function timedOut(context: TeamContext): Promise<Outcome> {
  const waiting = (await memberStatuses(context)).filter(({ state }) => state === "waiting");
  return { outcome: "timeout", reasons: holdUps(waiting) };
}

interface Awaiting {
  goal_id?: string | undefined;
  graph_id?: string | undefined;
}

/** The status of the graph or goal that the wait is for, if it is for one. */
async function awaited(context: TeamContext, { goal_id, graph_id }: Awaiting) {
  const goal = goal_id ? await goalById(context, goal_id) : undefined;
  const graph = graph_id ?? goal?.graph_id;
  return graph ? (await graphNamed(context, graph)).status : goal?.status;
}

/** A team that is about to nudge a member, start a node or brief its Scribe is not yet quiet, so that is done first. */
async function outcomeNow(context: TeamContext, since: number, input: Awaiting): Promise<Outcome | undefined> {
  await reconcileTeam(context);
  const subject = await awaited(context, input);
  if (subject === "completed") return { outcome: "quiet", reasons: [] };
  // Work that is ready for review is finished work, and holds nothing up.
  const approvals = await pendingApprovals(context)
    .where("kind", "!=", "review")
    .select(["summary", "created_at"])
    .orderBy("id")
    .limit(100)
    .execute();
  const members = (await memberStatuses(context)).filter(({ backend }) => backend !== "external");
  const isStuck = ({ state, detail }: (typeof members)[number]) =>
    state === "paused" || state === "parked" || detail === noModel(context);
  const stuck = members.filter((member) => member.hasMail && isStuck(member));
  const reasons = [...approvals.map(({ summary }) => summary), ...holdUps(stuck)];
  if (approvals.some((approval) => approval.created_at >= since)) return { outcome: "needs-operator", reasons };

  const graphs = new Set((await graphsOf(context).where("status", "=", "running").execute()).map(({ id }) => id));
  const attempts = await liveAttempts(context).where("stage", "in", hostStages).execute();
  const isBusy =
    members.some(
      (member) => !isStuck(member) && member.waitingOn !== OPERATOR && (member.hasMail || member.state !== "idle"),
    ) ||
    attempts.some(({ graph_id }) => graphs.has(graph_id)) ||
    (graphs.size > 0 && reasons.length === 0);
  if (subject && subject !== "running" && subject !== "planning")
    return { outcome: "needs-operator", reasons: [`The work is ${subject}.`, ...reasons] };
  return isBusy ? undefined : { outcome: reasons.length > 0 ? "needs-operator" : "quiet", reasons };
}

export const teamWait = teamOperation({
  name: "team_wait",
  description: "Wait until the team is quiet or needs the operator. External members' unread mail is not waited for.",
  allow: owner,
  input: z.object({
    after: field.optionalLine.describe("A message. An approval opened since then ends the wait at once. Default: now."),
    timeout: field.duration.optional(),
    goal_id: field.optionalLine.describe(
      "End the wait once this goal's graph has ended, whatever else the team is doing.",
    ),
    graph_id: field.optionalLine.describe("The same, for a graph."),
  }),
  output: outcomeView,
  async run(context, { after, timeout, ...awaiting }) {
    const since = after ? (await messageById(context, after)).created_at : context.now;
    const until = timeout === undefined ? undefined : context.now + timeout;
    return new Wait<Outcome>({
      on: mayGiveWork,
      until,
      check: async (later) =>
        (await outcomeNow(later, since, awaiting)) ?? (later.now >= (until ?? Infinity) ? timedOut(later) : undefined),
    });
  },
});
