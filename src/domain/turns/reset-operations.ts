import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { reference } from "../../core/fields.ts";
import { someOf } from "../../core/text.ts";
import { unpack } from "../../store/columns.ts";
import type { TurnRow } from "../../store/tables.ts";
import { clearBlocks } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { owner, teamOperation } from "../kernel/operation.ts";
import { forgetBriefings } from "../knowledge/context/retractions.ts";
import { cancelAsks } from "../messaging/asks.ts";
import { mailAfter } from "../messaging/mail.ts";
import { notify } from "../messaging/message-log.ts";
import { attemptContextOf } from "../tasks/graphs/attempts.ts";
import { activeMember, type Member, updateMember } from "../teams/members.ts";
import { closePrompt } from "./direct-prompts.ts";
import { memberStatuses, memberStatusView } from "./member-status.ts";
import { latestTurn } from "./turns.ts";

/** Counts all that a failed turn was given as handled, and returns the messages' ids. They stay on the thread. */
async function skipMailOf(context: TeamContext, { name, cursor }: Member, turn: TurnRow): Promise<string[]> {
  const { shownUpTo = 0, prompt } = unpack(turn.receipt);
  if (prompt) await closePrompt(context, prompt, undefined);
  if (shownUpTo <= cursor) return [];
  const mail = mailAfter(context.tx, context.team.id, name, cursor).where("d.seq", "<=", shownUpTo);
  const ids = (await mail.orderBy("d.seq").execute()).map(({ id }) => id);
  await updateMember(context, name).set({ cursor: shownUpTo, shown: shownUpTo }).execute();
  await cancelAsks(context, (ask) => ask.target === name && ids.includes(ask.id), "the operator had it skipped");
  return ids;
}

export const memberReset = teamOperation({
  name: "member_reset",
  description:
    "Start a member's conversation afresh, from a recap of its journal, and let it go on if it is parked. Its memory, tasks and files stay.",
  allow: owner,
  input: z.object({
    member_name: reference,
    skip_mail: z.boolean().optional().describe("Do not offer it again the mail on which its last turn failed."),
  }),
  output: z.object({ members: z.array(memberStatusView), skipped: z.array(z.string()).describe("Messages.") }),
  async run(context, input) {
    const member = await activeMember(context, input.member_name);
    const { name, backend } = member;
    if (backend === "external" || backend === "peer")
      throw new Refusal("invalid", `This host does not keep ${name}'s conversation.`);
    const turn = await latestTurn(context, name);
    if (turn?.ended_at === null) throw new Refusal("conflict", `${name} is in a turn. Pause or interrupt it first.`);

    const conversations = [
      name,
      turn?.conversation ?? name,
      (await attemptContextOf(context, name))?.attempt.conversation ?? name,
    ];
    for (const table of ["conversation_entries", "agent_sessions"] as const)
      await context.tx
        .deleteFrom(table)
        .where("team_id", "=", context.team.id)
        .where("conversation", "in", conversations)
        .execute();
    await forgetBriefings(context, name);
    const skipped = turn?.status === "failed" && input.skip_mail ? await skipMailOf(context, member, turn) : [];
    await clearBlocks(context, (block) => block.member === name && ["failure", "setup", "retry"].includes(block.cause));
    const unread =
      skipped.length > 0 ? ` It will not handle ${someOf(skipped, 20)}. Send again whatever it still needs.` : "";
    await notify(context, { text: `The operator reset ${name}'s conversation.${unread}` });
    context.emit("member.updated", { member: name, reset: true });
    return { skipped, members: (await memberStatuses(context)).filter((status) => status.name === name) };
  },
});
