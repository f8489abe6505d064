import { z } from "zod";
import { iso } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import { quote } from "../../../core/text.ts";
import { decisionStatuses, decisionTypes, provenances, trustStates } from "../../../core/vocabulary.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { notify } from "../../messaging/message-log.ts";
import { warnOfOverflow } from "../context/boundaries.ts";
import { whyNotBoundary } from "../context/eligibility.ts";
import { retract } from "../context/retractions.ts";
import { changed, keepRevision } from "../revisions.ts";

export type Decision = Row<"decisions">;

export const decisionsOf = ({ tx, team }: TeamContext) =>
  tx.selectFrom("decisions").selectAll().where("team_id", "=", team.id);

export async function decisionById(context: TeamContext, id: string): Promise<Decision> {
  const decision = await decisionsOf(context).where("id", "=", id).executeTakeFirst();
  if (!decision) throw new Refusal("not-found", `No decision ${quote(id)} in ${context.team.name}. See decision_list.`);
  return decision;
}

type NewDecision = Pick<Decision, "agent" | "type" | "title" | "content" | "rationale" | "provenance" | "approved_by"> &
  Partial<Pick<Decision, "id" | "status" | "entry_id" | "topic" | "contract_id" | "created_at">>;

/** A decision that nobody has approved is legacy. */
export async function enterDecision(context: TeamContext, draft: NewDecision): Promise<Decision> {
  const { tx, team, now } = context;
  const decision = await tx
    .insertInto("decisions")
    .values({
      ...draft,
      id: draft.id ?? newId("dec"),
      team_id: team.id,
      status: draft.status ?? "active",
      trust: draft.approved_by ? "approved" : "legacy",
      revision: 1,
      created_at: draft.created_at ?? now,
      updated_at: now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  if (!whyNotBoundary(decision)) await warnOfOverflow(context);
  context.emit("decision.updated", { id: decision.id });
  return decision;
}

function newsOf(before: Decision, after: Decision): string | undefined {
  if (whyNotBoundary(before)) return undefined;
  if (after.superseded_by) return `was superseded by ${after.superseded_by}. It no longer applies`;
  if (after.status !== "active") return `was ${after.status}. It no longer applies`;
  if (whyNotBoundary(after)) return "is no longer a boundary";
  return after.content === before.content ? undefined : "was reworded. Follow the new text";
}

export async function reviseDecision(
  context: TeamContext,
  before: Decision,
  change: Partial<Decision>,
): Promise<Decision> {
  const edited = changed(before, change);
  if (!edited) return before;
  const after = { ...edited, revision: before.revision + 1, updated_at: context.now };
  await keepRevision(context, before);
  await context.tx.updateTable("decisions").set(after).where("id", "=", before.id).execute();
  // A member's conversation may still be building on the old boundary, though its instructions have dropped it.
  const news = newsOf(before, after);
  if (news)
    await notify(context, { kind: "decision", text: `Decision ${before.id}, ${quote(before.title)}, ${news}.` });
  // Any other decision was given only to those whose work it matched.
  if (after.content !== before.content || after.status !== before.status || after.trust !== before.trust)
    await retract(
      context,
      before.id,
      `Decision ${before.id}, ${quote(before.title)}, has changed. Do not rely on what it said.`,
    );
  if (!whyNotBoundary(before) || !whyNotBoundary(after)) await warnOfOverflow(context);
  context.emit("decision.updated", { id: before.id });
  return after;
}

/** Refuses a successor that is the decision itself, or that it has replaced, however indirectly. */
export async function checkSuccessor(context: TeamContext, decision: Decision, successorId: string): Promise<void> {
  for (let id: string | null = successorId; id !== null; id = (await decisionById(context, id)).superseded_by) {
    if (id === decision.id)
      throw new Refusal("conflict", `${successorId} cannot supersede ${decision.id}: that would make a cycle.`);
  }
}

/** The decision that stands in this one's place now, however many came between. With none active, it is the last of them. */
export async function latestSuccessor(context: TeamContext, decision: Decision): Promise<Decision | undefined> {
  let later = decision;
  while (later.superseded_by !== null && (later === decision || later.status !== "active"))
    later = await decisionById(context, later.superseded_by);
  return later === decision ? undefined : later;
}

export const supersede = (context: TeamContext, old: Decision, by: Decision) =>
  reviseDecision(context, old, { status: "superseded", superseded_by: by.id });

export const decisionView = z.object({
  id: z.string(),
  agentName: z.string(),
  type: z.enum(decisionTypes),
  title: z.string(),
  content: z.string(),
  rationale: z.string().nullable(),
  status: z.enum(decisionStatuses),
  provenance: z.enum(provenances),
  trustState: z.enum(trustStates),
  approvedBy: z.string().nullable(),
  entryId: z.string().nullable().describe("The proposal that it came from."),
  topic: z.string().nullable(),
  contractId: z.string().nullable(),
  supersededById: z.string().nullable(),
  revision: z.number(),
  createdAt: z.string(),
  updatedAt: z.string(),
});

export const viewDecision = (decision: Decision): z.output<typeof decisionView> => ({
  id: decision.id,
  agentName: decision.agent,
  type: decision.type,
  title: decision.title,
  content: decision.content,
  rationale: decision.rationale,
  status: decision.status,
  provenance: decision.provenance,
  trustState: decision.trust,
  approvedBy: decision.approved_by,
  entryId: decision.entry_id,
  topic: decision.topic,
  contractId: decision.contract_id,
  supersededById: decision.superseded_by,
  revision: decision.revision,
  createdAt: iso(decision.created_at),
  updatedAt: iso(decision.updated_at),
});
