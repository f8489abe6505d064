import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { tokensIn } from "../../../core/text.ts";
import { everyone, teamOperation } from "../../kernel/operation.ts";
import { knownAgent } from "../authorship.ts";
import { boundariesText, overflowWarning } from "./boundaries.ts";
import { compileContext, notesText, receiptOf } from "./compiler.ts";
import { withLabels } from "./labels.ts";
import { explained, receiptView } from "./receipt.ts";

export const contextPreview = teamOperation({
  name: "context_preview",
  description:
    "Show the boundaries, work session and memories that an agent would be given for a task, and why others are left out.",
  allow: everyone,
  effect: "reads",
  input: z.object({
    agent_name: field.optionalLine.describe("Default: the calling member."),
    query: z.string().optional().describe("The task, or the mail that would wake it."),
    decisions_only: z.boolean().optional().describe("As for delegated work."),
  }),
  output: receiptView.extend({
    text: z.string(),
    tokens: z.number().describe("An estimate."),
    budget: z.object({ tokens: z.number(), memories: z.number() }),
    warnings: z.array(z.string()),
  }),
  async run(context, { agent_name, query, decisions_only: decisionsOnly }) {
    const { team, actor } = context;
    const name = agent_name ?? (actor.role === "member" ? actor.name : undefined);
    if (!name) throw new Refusal("invalid", "agent_name: is required.");
    const compiled = await compileContext(context, { agent: await knownAgent(context, name), query, decisionsOnly });
    const { included = [], omitted = [] } = receiptOf(compiled);
    const text = [boundariesText(compiled.boundaries), notesText(compiled.notes)].filter(Boolean).join("\n\n");
    const warning = overflowWarning(context, compiled.boundaries);
    return {
      text,
      included: await withLabels(context, included),
      omitted: await withLabels(context, omitted.map(explained)),
      tokens: tokensIn(text),
      budget: { tokens: team.context_tokens, memories: team.context_memories },
      warnings: warning ? [warning] : [],
    };
  },
});
