import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { oftenEmpty } from "../../store/census.ts";
import type { Row } from "../../store/tables.ts";
import { addToInbox } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { notify } from "../messaging/message-log.ts";
import { postAsOperator } from "../messaging/operator-post.ts";
import { askForPlan, isStillAtWork } from "../tasks/goals/planning.ts";
import { activeMember, anyMember } from "../teams/members.ts";
import { nextFiring } from "./timetable.ts";

export type Schedule = Row<"schedules">;

export function updateSchedule(context: TeamContext, id: string, change: Partial<Schedule>): Promise<Schedule> {
  context.emit("schedule.updated", { id });
  return context.tx.updateTable("schedules").set(change).where("id", "=", id).returningAll().executeTakeFirstOrThrow();
}

/** A goal is passed over while the last one is still under way, so that slow work cannot pile up. */
export async function fireSchedule(
  context: TeamContext,
  { id, text, topic, recipient, is_goal }: Schedule,
): Promise<Schedule> {
  const to = recipient && (await activeMember(context, recipient)).name;
  if (!is_goal) await postAsOperator(context, { to, wakes: null, kind: "note", topic, text });
  else if (await isStillAtWork(context, id))
    await notify(context, {
      topic,
      text: `The schedule ${id} was passed over, because its last goal is still under way.`,
    });
  else
    await askForPlan(
      context,
      { text, topic: topic === DEFAULT_TOPIC ? undefined : topic, starts: true, scheduleId: id },
      to ?? undefined,
    );
  return updateSchedule(context, id, { last_run_at: context.now });
}

const soonest = oftenEmpty((db, teamId: string) =>
  db
    .selectFrom("schedules")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("next_run_at", "is not", null)
    .orderBy("next_run_at")
    .orderBy("id")
    .limit(1),
);

export const nextSchedule = async ({ tx, team }: TeamContext) => (await soonest(tx, team.id))[0];

/**
 * A firing and the move to its next time are one change under the team's lock, so neither a crash nor a second host can
 * repeat it.
 */
export async function fireDueSchedules(context: TeamContext): Promise<void> {
  while (true) {
    const schedule = await nextSchedule(context);
    if (!schedule?.next_run_at || schedule.next_run_at > context.now) return;
    const { id, recipient, topic } = schedule;
    if (recipient && (await anyMember(context, recipient)).retired_at !== null) {
      await updateSchedule(context, id, { paused: 1, next_run_at: null });
      const summary = `A schedule (${id}) was paused, because it posts to ${recipient}, who has left the team. Edit it, then resume it.`;
      await addToInbox(context, {
        kind: "stalled",
        subject: `schedule:${id}`,
        topic,
        summary,
        detail: { about: "warning" },
      });
    } else {
      await fireSchedule(context, schedule);
      await updateSchedule(context, id, { next_run_at: nextFiring(schedule, context.now) });
    }
  }
}
