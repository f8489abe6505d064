import { sql } from "kysely";
import { prepared } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import { park } from "../approvals/inbox.ts";
import type { Scope } from "../kernel/context.ts";
import { postAsOperator } from "../messaging/operator-post.ts";
import { activeMember, anyMember } from "../teams/members.ts";
import { nextFiring } from "./timetable.ts";

export type Schedule = Row<"schedules">;

export function updateSchedule(scope: Scope, id: string, change: Partial<Schedule>): Promise<Schedule> {
  scope.announce("schedule.updated", { id });
  return scope.tx.updateTable("schedules").set(change).where("id", "=", id).returningAll().executeTakeFirstOrThrow();
}

export async function fire(scope: Scope, { id, text, topic, recipient }: Schedule): Promise<Schedule> {
  const to = recipient && (await activeMember(scope, recipient)).name;
  await postAsOperator(scope, { to, wakes: null, kind: "note", topic, text });
  return updateSchedule(scope, id, { last_run_at: scope.now });
}

const soonest = prepared((db, teamId: string) =>
  db
    .selectFrom("schedules")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("next_run_at", "is not", null)
    .orderBy("next_run_at")
    .orderBy("id")
    .limit(sql.lit(1)),
);

export const nextSchedule = async ({ tx, team }: Scope) => (await soonest(tx, team.id))[0];

/**
 * A firing and the move to its next time are one change under the team's lock, so neither a crash nor a second host can
 * repeat it.
 */
export async function fireDueSchedules(scope: Scope): Promise<void> {
  while (true) {
    const schedule = await nextSchedule(scope);
    if (!schedule?.next_run_at || schedule.next_run_at > scope.now) return;
    const { id, recipient, topic } = schedule;
    if (recipient && (await anyMember(scope, recipient)).retired_at !== null) {
      await updateSchedule(scope, id, { paused: 1, next_run_at: null });
      const summary = `A schedule (${id}) was paused, because it posts to ${recipient}, who has left the team.`;
      await park(scope, { kind: "stalled", subject: `schedule:${id}`, topic, summary, detail: { about: "warning" } });
    } else {
      await fire(scope, schedule);
      await updateSchedule(scope, id, { next_run_at: nextFiring(schedule, scope.now) });
    }
  }
}
