import { lift } from "../../approvals/blocks.ts";
import { withdrawAll } from "../../approvals/inbox.ts";
import { rejectForRemoval } from "../../contracts/verdicts.ts";
import type { Scope } from "../../kernel/context.ts";
import { cancelAsks } from "../../messaging/asks.ts";
import { notify } from "../../messaging/message-log.ts";
import { releaseTasksOf } from "../../tasks/board/board.ts";
import { noteHistory } from "../../teams/member-history.ts";
import { updateMember } from "../../teams/members.ts";
import { endTurn } from "../../turns/turn-end.ts";
import { runningTurns } from "../../turns/turns.ts";
import { releaseNodesOf } from "../graphs/interventions.ts";

export async function retire(scope: Scope, name: string): Promise<void> {
  const { tx, team, now } = scope;
  const reason = `${name} was removed from the team`;
  await updateMember(scope, name).set({ retired_at: now }).execute();
  await tx.deleteFrom("tokens").where("team_id", "=", team.id).where("member", "=", name).execute();
  await notify(scope, { text: `${reason}. Its messages stay in the history.` });
  await cancelAsks(scope, (ask) => ask.asker === name || ask.target === name, reason);
  for (const turn of await runningTurns(scope)) {
    if (turn.member === name) await endTurn(scope, turn.id, { status: "suspended", cause: reason });
  }
  await rejectForRemoval(scope, name);
  await releaseTasksOf(scope, name);
  await releaseNodesOf(scope, name);
  await lift(scope, (stop) => stop.member === name);
  await withdrawAll(scope, name);
  await noteHistory(scope, name, "retired", "Left the team.");
  scope.announce("member.retired", { member: name });
}
