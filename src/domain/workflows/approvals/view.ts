import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { iso, isoOrNull } from "../../../core/clock.ts";
import { suggestedPatterns } from "../../../core/command-patterns.ts";
import { approvalKinds, approvalStatuses } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import type { Approval } from "../../approvals/inbox.ts";
import { commandIn } from "../../approvals/inbox.ts";
import { handlerOf } from "./handlers.ts";
import { actionView, offeredActions } from "./offered-actions.ts";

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
  actions: z.array(actionView).describe("What can be done about it, while it is pending."),
  grant: z.enum(["one", "always"]).nullable().describe("What is left of an approved action."),
  suggestedPatterns: z.array(z.string()).describe("Prefixes of a command, which approval_decide takes as `patterns`."),
  patterns: z.array(z.string()).describe("Those that were granted."),
  comment: z.string().nullable(),
  createdAt: z.string(),
  decidedAt: z.string().nullable(),
});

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
    body: withheld ? null : (action?.preview ?? ("text" in detail ? (detail.text ?? null) : null)),
    tool: action?.tool ?? null,
    warning: action?.warning ?? null,
    workspace: action?.workspace ?? null,
    messageId: "messageId" in detail ? detail.messageId : null,
    taskId: "taskId" in detail ? detail.taskId : null,
    graphId: "graphId" in detail ? (detail.graphId ?? null) : null,
    answerable: handlerOf(approval).answer !== undefined,
    actions: offeredActions(approval),
    grant: approval.uses,
    suggestedPatterns: command ? suggestedPatterns(command) : [],
    patterns: approval.patterns && approval.uses ? unpack(approval.patterns) : [],
    comment: approval.comment,
    createdAt: iso(approval.created_at),
    decidedAt: isoOrNull(approval.decided_at),
  };
}
