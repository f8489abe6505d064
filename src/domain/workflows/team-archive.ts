import type { Team, TeamContext } from "../kernel/context.ts";
import { cancelAsks } from "../messaging/asks.ts";
import { endTurn } from "../turns/turn-end.ts";
import { runningTurns } from "../turns/turns.ts";

/** Parked items stay as they are, out of sight until the team is restored. */
export async function archiveTeam(context: TeamContext): Promise<Team> {
  const { tx, team, now } = context;
  const reason = "the team was archived";
  await cancelAsks(context, (ask) => ask.status === "open", reason);
  for (const turn of await runningTurns(context))
    await endTurn(context, turn.id, { status: "suspended", cause: reason });
  await tx.updateTable("teams").set({ archived_at: now }).where("id", "=", team.id).execute();
  context.emit("team.archived", {});
  return { ...team, archived_at: now };
}
