import { z } from "zod";
import { type Actor, OPERATOR } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { decisionTypes } from "../../core/vocabulary.ts";
import type { TeamContext } from "../kernel/context.ts";
import { owner, teamOperation } from "../kernel/operation.ts";
import { checkRevision } from "../kernel/revision.ts";
import { whyNotBoundary } from "./context/eligibility.ts";
import { type Decision, decisionById, reviseDecision } from "./decisions/ledger.ts";
import { approveMemory, archiveMemory, returnToLegacy } from "./memory/changes.ts";
import { type Memory, memoryById } from "./memory/memories.ts";

const verdicts = ["approve", "archive", "reopen"] as const;
type LegacyVerdict = (typeof verdicts)[number];

const reviewed = z.strictObject({
  id: field.reference.describe("Of a decision or a memory."),
  expected_revision: field.count.optional(),
  type: z.enum(decisionTypes).optional().describe("For a decision that is to have another type."),
});
type Reviewed = z.output<typeof reviewed>;

type Reviewing = TeamContext & { actor: Actor };

function checkImported({ id, provenance }: Decision | Memory): void {
  if (provenance !== "legacy") throw new Refusal("conflict", `${id} was not imported, or has been rewritten since.`);
}

async function reviewDecision(context: Reviewing, { id, expected_revision, type }: Reviewed, verdict: LegacyVerdict) {
  const decision = await decisionById(context, id);
  checkImported(decision);
  checkRevision(decision, expected_revision);
  const changes: Record<LegacyVerdict, Partial<Decision>> = {
    approve: { trust: "approved", approved_by: OPERATOR },
    archive: { status: "archived" },
    reopen: { trust: "legacy", approved_by: null, status: decision.status === "archived" ? "active" : undefined },
  };
  return reviseDecision(context, decision, { ...changes[verdict], type });
}

async function reviewMemory(context: Reviewing, { id, expected_revision }: Reviewed, verdict: LegacyVerdict) {
  const memory = await memoryById(context, id);
  checkImported(memory);
  checkRevision(memory, expected_revision);
  if (verdict === "approve") return approveMemory(context, memory, OPERATOR);
  return verdict === "archive" ? archiveMemory(context, memory, true) : returnToLegacy(context, memory);
}

export const legacyReview = teamOperation({
  name: "legacy_review",
  description:
    "Approve or archive imported decisions and memories, all or none. `reopen` takes that back, and makes them legacy again.",
  allow: owner,
  input: z.object({ records: z.array(reviewed).min(1).max(200), verdict: z.enum(verdicts) }),
  output: z.object({
    records: z.array(
      z.object({ id: z.string(), revision: z.number(), isInPrompts: z.boolean().describe("Whatever the work.") }),
    ),
  }),
  async run(context, { records, verdict }) {
    const done = [];
    for (const record of records) {
      const review = record.id.startsWith("dec_") ? reviewDecision : reviewMemory;
      const after = await review(context, record, verdict);
      const isInPrompts = "lane" in after ? after.lane !== null : !whyNotBoundary(after);
      done.push({ id: after.id, revision: after.revision, isInPrompts });
    }
    return { records: done };
  },
});
