import { z } from "zod";
import type { Actor } from "../../core/actor.ts";
import { iso, isoOrNull } from "../../core/clock.ts";
import { suggestedPatterns } from "../../core/command-patterns.ts";
import { newId } from "../../core/id.ts";
import { storable } from "../../core/text.ts";
import { type ApprovalKind, approvalKinds, approvalStatuses } from "../../core/vocabulary.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { ApprovalDetail } from "../../store/tables/approvals.ts";
import type { Row } from "../../store/tables.ts";
import { pushEscalation } from "../channels/outbox.ts";
import type { Scope } from "../kernel/context.ts";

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

export const approvalView = z.object({
  id: z.string(),
  teamId: z.string(),
  team: z.string(),
  kind: z.enum(approvalKinds),
  status: z.enum(approvalStatuses),
  member: z.string().nullable(),
  topic: z.string().nullable(),
  summary: z.string(),
  body: z.string().nullable().describe("The exact command, diff or message that is in question."),
  tool: z.string().nullable().describe("Of an action."),
  warning: z.string().nullable(),
  workspace: z.string().nullable(),
  messageId: z.string().nullable(),
  taskId: z.string().nullable().describe("The graph node that it is about. Approving retries it."),
  graphId: z.string().nullable(),
  answerable: z.boolean().describe("Whether question_answer takes it."),
  offersReset: z.boolean().describe("Its member is parked after failing, which member_reset may cure."),
  grant: z.enum(["one", "always"]).nullable().describe("What is left of an approved action."),
  suggestedPatterns: z.array(z.string()).describe("Prefixes of a command, which approval_decide takes as `patterns`."),
  patterns: z.array(z.string()).describe("Those that were granted."),
  comment: z.string().nullable(),
  createdAt: z.string(),
  decidedAt: z.string().nullable(),
});

export const isAnswerable = ({ kind, detail }: Approval) =>
  (kind === "escalation" || kind === "stalled") && unpack(detail).about !== "warning";

export function viewApproval(approval: Approval, team: string, reader: Actor): z.output<typeof approvalView> {
  const detail = unpack(approval.detail);
  const action = detail.about === "action" ? detail : undefined;
  const command = commandIn(detail);
  const withheld = approval.kind === "held" && reader.viaModel;
  return {
    id: approval.id,
    teamId: approval.team_id,
    team,
    kind: approval.kind,
    status: approval.status,
    member: approval.member,
    topic: approval.topic,
    summary: approval.summary,
    body: withheld ? null : (action?.preview ?? ("text" in detail ? detail.text : null)),
    tool: action?.tool ?? null,
    warning: action?.warning ?? null,
    workspace: action?.workspace ?? null,
    messageId: "messageId" in detail ? detail.messageId : null,
    taskId: "taskId" in detail ? detail.taskId : null,
    graphId: "graphId" in detail ? (detail.graphId ?? null) : null,
    answerable: isAnswerable(approval),
    offersReset: detail.about === "stop" && approval.member !== null && ["failure", "setup"].includes(detail.cause),
    grant: approval.uses,
    suggestedPatterns: command ? suggestedPatterns(command) : [],
    patterns: approval.patterns && approval.uses ? unpack(approval.patterns) : [],
    comment: approval.comment,
    createdAt: iso(approval.created_at),
    decidedAt: isoOrNull(approval.decided_at),
  };
}
