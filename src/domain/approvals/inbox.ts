import { newId } from "../../core/id.ts";
import { storable } from "../../core/text.ts";
import type { ApprovalKind } from "../../core/vocabulary.ts";
import { pack } from "../../store/columns.ts";
import type { ApprovalDetail } from "../../store/tables/approvals.ts";
import type { Row } from "../../store/tables.ts";
import type { Scope } from "../kernel/context.ts";
import { pushEscalation } from "./outbox.ts";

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

export const approvalsOn = ({ tx, team }: Scope, subject: string) =>
  tx.selectFrom("approvals").selectAll().where("team_id", "=", team.id).where("subject", "=", subject);

export const pendingApprovals = ({ tx, team }: Scope) =>
  tx.selectFrom("approvals").where("status", "=", "pending").where("team_id", "=", team.id);

/** Puts an item in the operator's inbox, unless one on the same subject is already there. */
export async function park(scope: Scope, item: Item): Promise<Approval> {
  const pending = await approvalsOn(scope, item.subject).where("status", "=", "pending").executeTakeFirst();
  if (pending) return pending;
  const approval = await scope.tx
    .insertInto("approvals")
    .values({
      ...item,
      id: newId("apr"),
      team_id: scope.team.id,
      status: "pending",
      summary: storable(item.summary),
      detail: pack(item.detail),
      created_at: scope.now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  const { id, kind, member, summary } = approval;
  scope.announce("approval.opened", { id, kind, member, summary });
  if (kind === "escalation") await pushEscalation(scope, approval);
  return approval;
}

export const updateApproval = ({ tx }: Scope, id: string, change: Partial<Approval>) =>
  tx.updateTable("approvals").set(change).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

export async function close(scope: Scope, id: string, status: Approval["status"], comment?: string): Promise<void> {
  const { kind } = await updateApproval(scope, id, { status, comment, decided_at: scope.now });
  scope.announce("approval.closed", { id, kind, status });
}

/** Takes an item out of the inbox because what it asked about has been settled some other way. */
export async function withdraw(scope: Scope, subject: string): Promise<void> {
  const items = await approvalsOn(scope, subject).where("status", "=", "pending").execute();
  for (const { id } of items) await close(scope, id, "withdrawn");
}

/** A held message stays, since its recipient may still want it. */
export async function withdrawAll(scope: Scope, member: string): Promise<void> {
  const items = await pendingApprovals(scope)
    .select("id")
    .where("member", "=", member)
    .where("kind", "!=", "held")
    .execute();
  for (const { id } of items) await close(scope, id, "withdrawn");
}
