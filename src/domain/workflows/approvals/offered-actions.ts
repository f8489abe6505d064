import { z } from "zod";
import { suggestedPatterns } from "../../../core/command-patterns.ts";
import { listOf } from "../../../core/text.ts";
import { unpack } from "../../../store/columns.ts";
import { type Approval, COMMAND_TOOL, commandIn } from "../../approvals/inbox.ts";
import { handlerOf } from "./handlers.ts";

export const actionView = z.object({
  name: z.enum(["reject", "reset", "always", "prefix", "approve", "answer"]),
  label: z.string(),
  labelWithText: z.string().optional().describe("What it does instead if it is given the operator's words."),
  operation: z.enum(["approval_decide", "question_answer", "member_reset"]),
  input: z.record(z.string(), z.unknown()).describe("The arguments to call it with."),
  textArgument: z.string().nullable().describe("The argument that takes the operator's own words, if one does."),
});

type Action = z.output<typeof actionView>;

/** What a client should offer for an item, with the most usual last. */
export function offeredActions(approval: Approval): Action[] {
  const { id, team_id: project_id, member: member_name, status } = approval;
  if (status !== "pending") return [];
  const { approve, reject, answer, offersReset } = handlerOf(approval);
  const detail = unpack(approval.detail);
  const command = commandIn(detail);
  const patterns = command ? suggestedPatterns(command) : [];
  const isCommand = detail.about === "action" && detail.tool === COMMAND_TOOL;

  const actions: Action[] = [];
  function offerVerdict(name: Action["name"], label: string | undefined, more?: object): void {
    const labelWithText = name === "reject" ? reject.labelWithComment : undefined;
    const input = { id, verdict: name === "reject" ? "reject" : "approve", ...more };
    const textArgument = approve.label ? "comment" : null;
    if (label) actions.push({ name, label, labelWithText, operation: "approval_decide", input, textArgument });
  }
  offerVerdict("reject", reject.label);
  if (offersReset && member_name) {
    const input = { project_id, member_name };
    actions.push({
      name: "reset",
      label: "Reset its conversation",
      operation: "member_reset",
      input,
      textArgument: null,
    });
  }
  if (isCommand) offerVerdict("always", "Always allow this command", { always: true });
  if (patterns.length > 0) offerVerdict("prefix", `Always allow ${listOf(patterns)}`, { always: true, patterns });
  offerVerdict("approve", approve.label);
  if (answer)
    actions.push({
      name: "answer",
      label: "Answer",
      operation: "question_answer",
      input: { id },
      textArgument: "text",
    });
  return actions;
}
