import { z } from "zod";
import { iso, isoOrNull } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { nameKey, quote } from "../../../core/text.ts";
import { entryStatuses, entryTypes, provenances } from "../../../core/vocabulary.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { checkRevision } from "../../kernel/revision.ts";

export type Entry = Row<"proposals">;

export const entriesOf = ({ tx, team }: TeamContext) => tx.selectFrom("proposals").where("team_id", "=", team.id);

export const pendingEntries = (context: TeamContext) =>
  entriesOf(context).where("status", "=", "pending").where("hold", "is", null);

export async function countPendingEntries(context: TeamContext): Promise<number> {
  const query = pendingEntries(context).select((eb) => eb.fn.countAll<number>().as("count"));
  return (await query.executeTakeFirstOrThrow()).count;
}

/** By id or by slug. A held entry is reached only through the approvals inbox. */
export async function entryById(context: TeamContext, id: string): Promise<Entry> {
  const entries = entriesOf(context).selectAll().where("hold", "is", null);
  const entry =
    (await entries.where("id", "=", id).executeTakeFirst()) ??
    (await entries.where("slug", "=", nameKey(id)).executeTakeFirst());
  if (!entry)
    throw new Refusal("not-found", `No proposal ${quote(id)} in ${context.team.name}. See decision_inbox_list.`);
  return entry;
}

export async function pendingEntry(
  context: TeamContext,
  id: string,
  expectedRevision: number | undefined,
): Promise<Entry> {
  const entry = await entryById(context, id);
  if (entry.status !== "pending")
    throw new Refusal("conflict", `${entry.slug} was already ${entry.status} by ${entry.closed_by}.`);
  checkRevision(entry, expectedRevision);
  return entry;
}

export async function updateEntry(context: TeamContext, id: string, change: Partial<Entry>): Promise<Entry> {
  context.emit("proposal.updated", { id });
  return context.tx.updateTable("proposals").set(change).where("id", "=", id).returningAll().executeTakeFirstOrThrow();
}

export const entryView = z.object({
  id: z.string(),
  slug: z.string(),
  agentName: z.string(),
  type: z.enum(entryTypes),
  title: z.string(),
  content: z.string(),
  rationale: z.string().nullable(),
  provenance: z.enum(provenances),
  topic: z.string().nullable(),
  contractId: z.string().nullable(),
  status: z.enum(entryStatuses),
  held: z.boolean().describe("Stopped by the injection screen. It is in no list unless the operator releases it."),
  revision: z.number(),
  decisionId: z.string().nullable(),
  closedBy: z.string().nullable(),
  reason: z.string().nullable().describe("Why it was rejected."),
  createdAt: z.string(),
  closedAt: z.string().nullable(),
});

export const viewEntry = (entry: Entry): z.output<typeof entryView> => ({
  id: entry.id,
  slug: entry.slug,
  agentName: entry.agent,
  type: entry.type,
  title: entry.title,
  content: entry.content,
  rationale: entry.rationale,
  provenance: entry.provenance,
  topic: entry.topic,
  contractId: entry.contract_id,
  status: entry.status,
  held: entry.hold !== null,
  revision: entry.revision,
  decisionId: entry.decision_id,
  closedBy: entry.closed_by,
  reason: entry.reason,
  createdAt: iso(entry.created_at),
  closedAt: isoOrNull(entry.closed_at),
});
