import { newId } from "../../core/id.ts";
import { storable } from "../../core/text.ts";
import type { ApprovalKind } from "../../core/vocabulary.ts";
import { prepared } from "../../store/prepared.ts";
import type { StopCause } from "../../store/tables/approvals.ts";
import type { Row } from "../../store/tables.ts";
import type { Scope } from "../kernel/context.ts";
import { updateMember } from "../teams/members.ts";
import { park, withdraw } from "./inbox.ts";

export type Stop = Row<"stops">;

/** Where each kind of stop shows in the inbox. The operator knows of a pause, and a retry ends by itself. */
const inboxKind: Record<StopCause, ApprovalKind | undefined> = {
  paused: undefined,
  retry: undefined,
  failure: "stalled",
  setup: "stalled",
  budget: "budget",
  breaker: "escalation",
};

export const stopSubject = ({ id }: Pick<Stop, "id">) => `stop:${id}`;

const teamStops = prepared((db, teamId: string) =>
  db.selectFrom("stops").selectAll().where("team_id", "=", teamId).orderBy("id"),
);

export const stopsOf = ({ tx, team }: Scope) => teamStops(tx, team.id);

export const stopsFor = (stops: Stop[], member: string) =>
  stops.filter((stop) => stop.member === null || stop.member === member);

/** Keeps a member, or with no member the whole team, from starting turns. Mail goes on arriving. */
export async function stop(
  scope: Scope,
  {
    member,
    cause,
    until,
    topic,
    ...given
  }: Pick<Stop, "member" | "cause" | "reason"> & { until?: number; topic?: string },
): Promise<void> {
  if ((await stopsOf(scope)).some((other) => other.member === member && other.cause === cause)) return;
  const id = newId("stop");
  const reason = storable(given.reason);
  await scope.tx.insertInto("stops").values({ id, team_id: scope.team.id, member, cause, reason, until }).execute();
  scope.announce(member ? "member.stopped" : "team.stopped", { member, cause, reason });
  const kind = inboxKind[cause];
  if (!kind) return;
  const summary = `${member ?? `Team ${scope.team.name}`} is parked. ${reason}`;
  await park(scope, { kind, subject: stopSubject({ id }), member, topic, summary, detail: { about: "stop", cause } });
}

export async function lift(scope: Scope, which: (stop: Stop) => boolean): Promise<void> {
  for (const { id, member, cause } of (await stopsOf(scope)).filter(which)) {
    await scope.tx.deleteFrom("stops").where("id", "=", id).execute();
    await withdraw(scope, stopSubject({ id }));
    if (member && (cause === "failure" || cause === "setup"))
      await updateMember(scope, member).set({ failures: 0 }).execute();
    scope.announce(member ? "member.resumed" : "team.resumed", { member, cause });
  }
}
