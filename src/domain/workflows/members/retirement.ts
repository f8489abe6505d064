import { clearBlocks } from "../../approvals/blocks.ts";
import { withdrawApprovalsOf } from "../../approvals/inbox.ts";
import { rejectForRemoval } from "../../contracts/verdicts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { cancelAsks } from "../../messaging/asks.ts";
import { notify } from "../../messaging/message-log.ts";
import { releaseTasksOf } from "../../tasks/board/board.ts";
import { noteHistory } from "../../teams/member-history.ts";
import { updateMember } from "../../teams/members.ts";
import { endTurn } from "../../turns/turn-end.ts";
import { runningTurns } from "../../turns/turns.ts";
import { releaseNodesOf } from "../graphs/interventions.ts";

export async function retireMember(context: TeamContext, name: string): Promise<void> {
  const { tx, team, now } = context;
  const reason = `${name} was removed from the team`;
  await updateMember(context, name).set({ retired_at: now }).execute();
  await tx.deleteFrom("tokens").where("team_id", "=", team.id).where("member", "=", name).execute();
  await notify(context, { text: `${reason}. Its messages stay in the history.` });
  await cancelAsks(context, (ask) => ask.asker === name || ask.target === name, reason);
  for (const turn of await runningTurns(context)) {
    if (turn.member === name) await endTurn(context, turn.id, { status: "suspended", cause: reason });
  }
  await rejectForRemoval(context, name);
  await releaseTasksOf(context, name);
  await releaseNodesOf(context, name);
  await clearBlocks(context, (block) => block.member === name);
  await withdrawApprovalsOf(context, name);
  await noteHistory(context, name, "retired", "Left the team.");
  context.emit("member.retired", { member: name });
}
