import { newId } from "../../core/id.ts";
import { storable } from "../../core/text.ts";
import type { ApprovalKind } from "../../core/vocabulary.ts";
import { pack } from "../../store/columns.ts";
import type { ApprovalDetail } from "../../store/tables/approvals.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import { queuePush } from "./outbox.ts";

export type Approval = Row<"approvals">;

export const COMMAND_TOOL = "run_command";

/** The command that an item asks to run, if a pattern could cover it. None covers one that asks for the network. */
export function commandIn(detail: ApprovalDetail): string | undefined {
  const isCommand = detail.about === "action" && detail.tool === COMMAND_TOOL && !detail.input.network;
  return isCommand ? String(detail.input.command) : undefined;
}

interface Item {
  kind: ApprovalKind;
  subject: string;
  member?: string | null;
  topic?: string;
  summary: string;
  detail: ApprovalDetail;
}

export const approvalsOn = ({ tx, team }: TeamContext, subject: string) =>
  tx.selectFrom("approvals").selectAll().where("team_id", "=", team.id).where("subject", "=", subject);

export const pendingApprovals = ({ tx, team }: TeamContext) =>
  tx.selectFrom("approvals").where("status", "=", "pending").where("team_id", "=", team.id);

/** Puts an item in the operator's inbox, unless one on the same subject is already there. */
export async function addToInbox(context: TeamContext, item: Item): Promise<Approval> {
  const pending = await approvalsOn(context, item.subject).where("status", "=", "pending").executeTakeFirst();
  if (pending) return pending;
  const approval = await context.tx
    .insertInto("approvals")
    .values({
      ...item,
      id: newId("apr"),
      team_id: context.team.id,
      status: "pending",
      summary: storable(item.summary),
      detail: pack(item.detail),
      created_at: context.now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  const { id, kind, member, summary } = approval;
  context.emit("approval.opened", { id, kind, member, summary });
  if (kind === "escalation" || context.team.notify === "all") await queuePush(context, approval);
  return approval;
}

export const updateApproval = ({ tx }: TeamContext, id: string, change: Partial<Approval>) =>
  tx.updateTable("approvals").set(change).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

export async function closeApproval(
  context: TeamContext,
  id: string,
  status: Approval["status"],
  comment?: string,
): Promise<void> {
  const { kind } = await updateApproval(context, id, { status, comment, decided_at: context.now });
  context.emit("approval.closed", { id, kind, status });
}

/** Takes an item out of the inbox because what it asked about has been settled some other way. */
export async function withdrawApproval(context: TeamContext, subject: string): Promise<void> {
  const items = await approvalsOn(context, subject).where("status", "=", "pending").execute();
  for (const { id } of items) await closeApproval(context, id, "withdrawn");
}

/** A held message stays, since its recipient may still want it. */
export async function withdrawApprovalsOf(context: TeamContext, member: string): Promise<void> {
  const items = await pendingApprovals(context)
    .select("id")
    .where("member", "=", member)
    .where("kind", "!=", "held")
    .execute();
  for (const { id } of items) await closeApproval(context, id, "withdrawn");
}

/** The subjects of the business about which a member was reminded in vain. They outlast a dismissed item. */
export async function stalledSubjects({ tx, team }: TeamContext): Promise<Set<string>> {
  const nudges = tx.selectFrom("nudges").select("subject").where("team_id", "=", team.id).where("stalled", "=", 1);
  return new Set((await nudges.execute()).map(({ subject }) => subject));
}
