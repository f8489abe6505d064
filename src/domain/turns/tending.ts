import { pendingApprovals } from "../approvals/inbox.ts";
import { lift, stopsFor, stopsOf } from "../approvals/stops.ts";
import { openAsks, timeOut } from "../bus/asks.ts";
import { membersWithMail } from "../bus/mail.ts";
import type { Attempt } from "../graphs/attempts.ts";
import { schedule } from "../graphs/scheduler.ts";
import { handOutReviews } from "../knowledge/decisions/reviews.ts";
import { activeMembers, isStaffed, type Member } from "../roster/members.ts";
import { fireDueSchedules } from "../schedules/schedules.ts";
import type { Scope } from "../scope.ts";
import { comeToRest } from "./rest.ts";
import { runningTurns } from "./turns.ts";

export interface Agenda {
  /** Members whose turn should start now. */
  ready: Member[];
  /** Attempts that wait for the host to prepare, check or merge them. */
  chores: Attempt[];
  /** When something falls due even if nothing else happens. */
  dueAt: number;
}

/** Does what time has made due, and says what the team needs next. It reads only the store, so any process can. */
export async function tend(scope: Scope): Promise<Agenda> {
  const { team, now } = scope;
  if (team.archived_at !== null) return { ready: [], chores: [], dueAt: Infinity };
  const nextKickoff = await fireDueSchedules(scope);
  const isDue = (time: number | null) => time !== null && time <= now;

  const asks = await openAsks(scope);
  const stops = await stopsOf(scope);
  const late = asks.filter((ask) => isDue(ask.deadline));
  if (late.length > 0 || stops.some((stop) => isDue(stop.until))) {
    for (const ask of late) await timeOut(scope, ask);
    await lift(scope, (stop) => isDue(stop.until));
    return tend(scope);
  }

  const turns = await runningTurns(scope);
  const hasMail = await membersWithMail(scope);
  const roster = await activeMembers(scope);
  const chores = await schedule(scope, { roster, turns, hasMail, stops });
  const busy = new Set(turns.map((turn) => turn.member));
  const isFree = (name: string) => !busy.has(name) && stopsFor(stops, name).length === 0;
  const ready = roster.filter((member) => hasMail.has(member.name) && isStaffed(member) && isFree(member.name));
  const times = [nextKickoff, ...asks.map((ask) => ask.deadline), ...stops.map((stop) => stop.until)];

  if (ready.length === 0 && !stops.some((stop) => stop.cause === "retry")) {
    const actions = await pendingApprovals(scope)
      .select(["member", "turn_id"])
      .where("kind", "in", ["action", "held"])
      .execute();
    const waiting = new Set([...asks.filter((ask) => ask.waiting), ...actions].map((wait) => wait.turn_id));
    if (turns.every((turn) => waiting.has(turn.id))) {
      const isOccupied = (name: string) => !isFree(name) || actions.some((action) => action.member === name);
      times.push(...(await comeToRest(scope, { roster, asks, hasMail, isOccupied })));
      if (turns.length === 0)
        await handOutReviews(
          scope,
          (name) => roster.some((member) => member.name === name && isStaffed(member)) && isFree(name),
        );
    }
  }
  const dueAt = times.reduce<number>((soonest, time) => Math.min(soonest, time ?? Infinity), Infinity);
  return { ready, chores, dueAt };
}
