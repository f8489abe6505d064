import type { Scope, Team } from "../kernel/context.ts";
import { cancelAsks } from "../messaging/asks.ts";
import { endTurn } from "../turns/turn-end.ts";
import { runningTurns } from "../turns/turns.ts";

/** Parked items stay as they are, out of sight until the team is restored. */
export async function archive(scope: Scope): Promise<Team> {
  const { tx, team, now } = scope;
  const reason = "the team was archived";
  await cancelAsks(scope, (ask) => ask.status === "open", reason);
  for (const turn of await runningTurns(scope)) await endTurn(scope, turn.id, { status: "suspended", cause: reason });
  await tx.updateTable("teams").set({ archived_at: now }).where("id", "=", team.id).execute();
  scope.announce("team.archived", {});
  return { ...team, archived_at: now };
}
