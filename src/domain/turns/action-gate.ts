import type { MemberActor } from "../../core/actor.ts";
import { digest } from "../../core/id.ts";
import { clip, quote } from "../../core/text.ts";
import { unpack } from "../../store/columns.ts";
import type { Action } from "../../store/tables/approvals.ts";
import type { Row } from "../../store/tables.ts";
import { type Approval, addToInbox, approvalsOn, updateApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { Wait } from "../kernel/wait.ts";
import { wake } from "../messaging/breaker.ts";
import { markInline, messageById } from "../messaging/message-log.ts";
import { topicFor } from "../messaging/topics.ts";
import { setGate, stepAsking } from "./journal.ts";

type ApprovalResult = { allowed: true } | { allowed: false; reason: string };

const commentOn = ({ comment }: Approval) => (comment ? ` Comment: ${comment}` : "");

async function use(context: TeamContext, grant: Approval): Promise<ApprovalResult> {
  if (grant.uses === "one") await updateApproval(context, grant.id, { uses: null, turn_id: null });
  return { allowed: true };
}

/** The patterns that the operator has granted a member with "always allow". */
export async function grantedPatterns({ tx, team }: TeamContext, member: string): Promise<string[]> {
  const grants = await tx
    .selectFrom("approvals")
    .select("patterns")
    .where("status", "=", "approved")
    .where("team_id", "=", team.id)
    .where("member", "=", member)
    .where("uses", "=", "always")
    .execute();
  return grants.flatMap(({ patterns }) => (patterns ? unpack(patterns) : []));
}

/** Lets an action through if the operator has granted exactly it. Otherwise parks it, and waits as long as an ask. */
export async function requestApproval(
  context: TeamContext,
  actor: MemberActor,
  action: Action,
  doing: string,
  /** Where a grant holds. An attempt's worktree counts as its member's workspace. */
  place: string | null,
  /** The journal's step for the call that is asking, if the caller knows it. */
  knownStep?: string,
): Promise<ApprovalResult | Wait<ApprovalResult>> {
  const subject = `action:${digest(JSON.stringify([actor.name, action.tool, place, action.input]))}`;
  const grant = await approvalsOn(context, subject).where("uses", "is not", null).executeTakeFirst();
  if (grant) return use(context, grant);

  const { id } = await addToInbox(context, {
    kind: "action",
    subject,
    member: actor.name,
    topic: await topicFor(context, actor, undefined),
    summary: `${actor.name} wants to ${clip(doing, 300)}`,
    detail: { about: "action", ...action },
  });
  await updateApproval(context, id, { turn_id: actor.turnId });
  context.emit("approval.updated", { id });

  const step = knownStep ?? (await stepAsking(context, actor.turnId ?? "", action));
  const markStep = async (later: TeamContext, gate: Row<"steps">["gate"]) =>
    step && setGate(later, { id: actor.turnId ?? "", member: actor.name }, step, gate);
  await markStep(context, "undecided");
  const until = context.now + context.team.ask_timeout;
  const moveOn = async (later: TeamContext) => {
    await updateApproval(later, id, { turn_id: null });
    later.emit("approval.updated", { id });
  };
  return new Wait<ApprovalResult>({
    on: ({ type, data }) => type === "approval.closed" && data.id === id,
    until,
    abandon: moveOn,
    async check(later) {
      const approval = await approvalsOn(later, subject).where("id", "=", id).executeTakeFirstOrThrow();
      if (approval.status === "pending") {
        if (later.now < until) return undefined;
        await moveOn(later);
        const reason = `Not done: the operator has not decided yet (${id}). Do not try another way. The verdict will wake you.`;
        return { allowed: false, reason };
      }
      if (approval.status === "withdrawn") return { allowed: false, reason: "Not done: it is no longer needed." };
      if (approval.notice_id) await markInline(later, actor.name, await messageById(later, approval.notice_id));
      if (approval.uses) {
        await markStep(later, null);
        return use(later, approval);
      }
      // Two identical calls that wait together share one item, and the first of them uses up its grant.
      if (approval.status === "approved") {
        const reason = "Not done: the operator's approval is used up. Call again to ask for another.";
        return { allowed: false, reason };
      }
      await markStep(later, "rejected");
      return { allowed: false, reason: `Not done: the operator did not allow it.${commentOn(approval)}` };
    },
  });
}

/** Tells the member by mail, so that the verdict arrives whether or not a turn is still waiting for it. */
export async function deliverVerdict(context: TeamContext, approval: Approval, uses: Approval["uses"]): Promise<void> {
  const detail = unpack(approval.detail);
  if (detail.about !== "action" || !approval.member) return;
  const what = `${detail.tool} ${quote(clip(String(detail.input.command ?? detail.input.path ?? detail.preview), 200))}`;
  const next = uses && !approval.turn_id ? " Make exactly the same call again to do it." : "";
  const notice = await wake(context, approval.member, "operator", {
    topic: approval.topic ?? undefined,
    text: `The operator ${approval.status} ${what} (${approval.id}).${next}${commentOn(approval)}`,
  });
  await updateApproval(context, approval.id, { uses, notice_id: notice.id });
}
