import { oftenEmpty, takeCensus } from "../../store/census.ts";
import type { Database } from "../../store/tables.ts";
import { blocksFor, blocksOf, clearBlocks } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { handOutReviews } from "../knowledge/decisions/reviews.ts";
import { openAsks, timeOut } from "../messaging/asks.ts";
import { membersWithMail, namesWithMail } from "../messaging/mail.ts";
import { fireDueSchedules, nextSchedule } from "../schedules/schedules.ts";
import { liftOutdatedBudgetBlocks } from "../spend/budgets.ts";
import type { Attempt } from "../tasks/graphs/attempts.ts";
import { graphDigest } from "../tasks/graphs/graph-digest.ts";
import { graphsUnderway, scheduleGraphs } from "../tasks/graphs/scheduler.ts";
import { activeMembers, everyMember, isStaffed, type Member } from "../teams/members.ts";
import { runningTurnRows, runningTurns } from "../turns/turns.ts";
import { remindIdleMembers } from "./reminders.ts";

export interface ReadyWork {
  /** Members whose turn should start now. */
  ready: Member[];
  /** Attempts that wait for the host to prepare, check or merge them. */
  dueSteps: Attempt[];
  /** When something falls due even if nothing else happens. */
  dueAt: number;
}

/** What members wait for the operator to decide or answer. A reminder would only make them say so again. */
const gatedActions = oftenEmpty((db, teamId: string) =>
  db
    .selectFrom("approvals")
    .select(["member", "turn_id"])
    .where("status", "=", "pending")
    .where("team_id", "=", teamId)
    .where((eb) => eb("kind", "in", ["action", "held"]).or("subject", "like", "question:%")),
);

/** The reads with which `reconcileTeam` begins. They need only the team's id, so they can travel with the read of its row. */
export const readAheadOfReconciling = (tx: Database, teamId: string) =>
  Promise.all([takeCensus, runningTurnRows, namesWithMail, everyMember].map((read) => read(tx, teamId)));

/** Does what time has made due, and says what the team needs next. It reads only the store, so any process can. */
export async function reconcileTeam(context: TeamContext): Promise<ReadyWork> {
  const { team, now } = context;
  if (team.archived_at !== null) return { ready: [], dueSteps: [], dueAt: Infinity };
  const [, kickoff, asks, blocks, turns, hasMail, roster, graphs] = await Promise.all([
    takeCensus(context.tx, team.id),
    nextSchedule(context),
    openAsks(context),
    blocksOf(context),
    runningTurns(context),
    membersWithMail(context),
    activeMembers(context),
    graphsUnderway(context),
  ]);
  const times = [
    kickoff?.next_run_at ?? null,
    ...asks.map((ask) => ask.deadline),
    ...blocks.map((block) => block.until),
  ];
  const isDue = (time: number | null) => time !== null && time <= now;
  if (times.some(isDue)) {
    await fireDueSchedules(context);
    for (const ask of asks.filter(({ deadline }) => isDue(deadline))) await timeOut(context, ask);
    await clearBlocks(context, (block) => isDue(block.until));
    return reconcileTeam(context);
  }

  if (await liftOutdatedBudgetBlocks(context, blocks)) return reconcileTeam(context);

  const dueSteps = await scheduleGraphs(context, graphs, { roster, turns, hasMail, blocks });
  const busy = new Set(turns.map((turn) => turn.member));
  const isFree = (name: string) => !busy.has(name) && blocksFor(blocks, name).length === 0;
  const ready = roster.filter((member) => hasMail.has(member.name) && isStaffed(member) && isFree(member.name));

  if (ready.length === 0 && !blocks.some((block) => block.cause === "retry")) {
    const actions = await gatedActions(context.tx, team.id);
    const waiting = new Set([...asks.filter((ask) => ask.waiting), ...actions].map((wait) => wait.turn_id));
    if (turns.every((turn) => waiting.has(turn.id))) {
      const isOccupied = (name: string) => !isFree(name) || actions.some((action) => action.member === name);
      times.push(...(await remindIdleMembers(context, { roster, asks, hasMail, isOccupied })));
      if (turns.length === 0)
        await handOutReviews(
          context,
          (name) => roster.some((member) => member.name === name && isStaffed(member)) && isFree(name),
          (topic) => graphDigest(context, topic),
        );
    }
  }
  const dueAt = times.reduce<number>((soonest, time) => Math.min(soonest, time ?? Infinity), Infinity);
  return { ready, dueSteps, dueAt };
}
