import { z } from "zod";
import type { OmissionReason } from "../../../core/vocabulary.ts";
import { omissionReasons, recordKinds } from "../../../core/vocabulary.ts";
import type { Receipt } from "../../../store/tables/turns.ts";

export type Omission = NonNullable<Receipt["omitted"]>[number];

const explanations: Record<OmissionReason, string> = {
  "over-budget": "It is eligible, but the context budget went to other records.",
  "title-only": "The boundaries are over the context budget, so this one is given by title only.",
  "decisions-only": "Delegated work is given the boundaries and nothing else.",
  legacy: "It was imported, and nobody has approved it.",
  held: "The injection screen is holding it.",
  archived: "It is archived.",
  superseded: "A later decision replaced it.",
  "not-merged": "It is a proposal that nobody has merged.",
  "not-a-boundary": "Only architectural and scope decisions are put in prompts.",
  "wrong-type": "Only learnings, patterns and an agent's own core context are put in prompts.",
  "not-high-importance": "Its importance is not high.",
  "not-cross-team": "It is another agent's, and is not tagged cross-team.",
  "not-approved": "Nobody has approved it.",
  "not-related": "It is given when it is among the best matches for the work, and here it is not.",
};

export const explained = (omission: Omission) => ({ ...omission, explanation: explanations[omission.reason] });

const record = z.object({
  kind: z.enum(recordKinds),
  id: z.string(),
  label: z.string().optional().describe("Its title or first words. Not in lists."),
});

export const receiptView = z.object({
  included: z.array(record),
  omitted: z
    .array(record.extend({ reason: z.enum(omissionReasons), explanation: z.string() }))
    .describe("In a large store, only the newest and those that match the query best."),
});
