import { Refusal } from "../../../core/errors.ts";
import { pastLimit } from "../../../core/limits.ts";
import { clearBlocks } from "../../approvals/blocks.ts";
import { withdrawApprovalsOf } from "../../approvals/inbox.ts";
import { currentContracts } from "../../contracts/contracts.ts";
import { rejectForRemoval } from "../../contracts/verdicts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { nextRevision } from "../../kernel/revision.ts";
import { cancelAsks } from "../../messaging/asks.ts";
import { notify } from "../../messaging/message-log.ts";
import { releaseTasksOf } from "../../tasks/board/board.ts";
import { noteHistory } from "../../teams/member-history.ts";
import { allMembers, isProjectMember, type Member, updateMember } from "../../teams/members.ts";
import { endTurn } from "../../turns/turn-end.ts";
import { runningTurns } from "../../turns/turns.ts";
import { releaseNodesOf } from "../graphs/interventions.ts";
import { clearRemindersToRevise } from "../reminders.ts";

/** A member's rejected contracts fall to the Coordinator while it is away, so each side's reminders start afresh. */
async function restartRemindersToRevise(context: TeamContext, proposer: string): Promise<void> {
  const rejected = await currentContracts(context).where("c.status", "=", "rejected").execute();
  for (const { id, sender } of rejected) if (sender === proposer) await clearRemindersToRevise(context, id);
}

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
  await restartRemindersToRevise(context, name);
  await releaseTasksOf(context, name);
  await releaseNodesOf(context, name);
  await clearBlocks(context, (block) => block.member === name);
  await withdrawApprovalsOf(context, name);
  await noteHistory(context, name, "retired", "Left the team.");
  context.emit("member.retired", { member: name });
}

/**
 * The same member comes back, with its charter, memory and conversation. Its asks and tasks were released when it left, so the
 * mail that it had not handled wakes nobody, and is read with its next turn.
 */
export async function reinstateMember(context: TeamContext, { name, retired_at, cursor }: Member): Promise<void> {
  const { team, settings } = context;
  if (retired_at === null) throw new Refusal("conflict", `${name} is on the team.`);
  if ((await allMembers(context)).filter(isProjectMember).length >= settings.limits.members)
    throw pastLimit(settings.limits, "members", `Another member of ${team.name}`);
  await context.tx
    .updateTable("deliveries")
    .set({ mode: "quiet" })
    .where("team_id", "=", team.id)
    .where("member", "=", name)
    .where("seq", ">", cursor)
    .execute();
  await updateMember(context, name).set({ retired_at: null, failures: 0, revision: nextRevision }).execute();
  await restartRemindersToRevise(context, name);
  await notify(context, { text: `${name} is back on the team.` });
  await noteHistory(context, name, "reinstated", "Came back to the team.");
  context.emit("member.added", { member: name });
}
