import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { nameOf } from "../../../core/actor.ts";
import * as field from "../../../core/fields.ts";
import { quote, slugify } from "../../../core/text.ts";
import type { DecisionType, EntryType } from "../../../core/vocabulary.ts";
import { entryStatuses, entryTypes } from "../../../core/vocabulary.ts";
import { mentions } from "../../../store/text-match.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { everyone, ownerAndMembers, reviewers, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { notify } from "../../messaging/message-log.ts";
import { topicFor } from "../../messaging/topics.ts";
import { findMember } from "../../teams/members.ts";
import { agentFor, authorOf, spellingOf } from "../authorship.ts";
import { screenOrRefuse, screenRecord } from "../held-records.ts";
import { checkReviewer } from "../reviewers.ts";
import type { Entry } from "./entries.ts";
import { entriesOf, entryById, entryView, pendingEntry, updateEntry, viewEntry } from "./entries.ts";
import { decisionById, decisionsOf, enterDecision, supersede } from "./ledger.ts";
import { submitEntry } from "./submissions.ts";

const entry_id = field.reference.describe("Its id or slug.");
const expected_revision = field.count.optional();

/** What a proposal that is not a decision already is merged as, unless the reviewer chooses. None of these binds. */
const mergedAs = { learning: "technical", pattern: "technical", update: "process" } as const;

const decisionTypeOf = (type: EntryType): DecisionType =>
  type === "learning" || type === "pattern" || type === "update" ? mergedAs[type] : type;

const submission = <Name extends string>(name: Name, reach: "turn" | "mcp", description: string) =>
  teamOperation({
    name,
    description,
    allow: ownerAndMembers,
    reach,
    unlisted: ["agent_name"],
    input: z.object({
      agent_name: field.optionalLine.describe("Whose proposal it is. Default: the caller's."),
      slug: field.line.refine((slug) => slugify(slug), "must hold a letter or a digit"),
      type: z.enum(entryTypes),
      content: field.text,
      title: field.optionalLine,
      rationale: z.string().optional(),
    }),
    output: entryView,
    async run(context, { agent_name, slug, type, content, title = slug.replace(/[-_]+/g, " "), rationale }) {
      const { actor } = context;
      const author = authorOf(actor);
      const entry = {
        slug: slugify(slug),
        handle: slugify(slug, 200),
        type,
        title,
        content,
        rationale: rationale || null,
        provenance: author.provenance,
        agent: await agentFor(context, agent_name),
        topic: actor.role === "member" && actor.turnId ? await topicFor(context, actor, undefined) : undefined,
      };
      const suspicion = screenRecord(context, author, "The proposal", [
        title,
        content,
        rationale,
        slug.replace(/[-_]+/g, " "),
      ]);
      return viewEntry(await submitEntry(context, entry, suspicion));
    },
  });

export const decisionInboxSubmit = submission(
  "decision_inbox_submit",
  "turn",
  "Propose something that should outlast this work, for review. Sending the same slug again updates it.",
);

export const squadDecide = submission("squad_decide", "mcp", "Another name for decision_inbox_submit.");

export const decisionInboxList = teamOperation({
  name: "decision_inbox_list",
  description: "List proposals, oldest first.",
  allow: everyone,
  reach: "turn",
  unlisted: ["query", "agent", "type", "limit"],
  effect: "reads",
  input: z.object({
    query: field.optionalLine.describe("Words that it must hold."),
    agent: field.optionalLine,
    type: z.enum(entryTypes).optional(),
    status: z.enum([...entryStatuses, "all"]).default("pending"),
    ...pageInput,
  }),
  output: pageOf(entryView),
  async run(context, input) {
    let query = entriesOf(context).selectAll().where("hold", "is", null);
    if (input.query) query = query.where(mentions(["title", "content"], input.query));
    if (input.agent) query = query.where("agent", "=", await spellingOf(context, input.agent));
    if (input.type) query = query.where("type", "=", input.type);
    if (input.status !== "all") query = query.where("status", "=", input.status);
    return mapPage(await readPage(query, "id", input), viewEntry);
  },
});

export const decisionInboxGet = teamOperation({
  name: "decision_inbox_get",
  description: "Read one proposal.",
  allow: everyone,
  reach: "coordinator",
  effect: "reads",
  input: z.object({ entry_id }),
  output: entryView,
  run: async (context, { entry_id }) => viewEntry(await entryById(context, entry_id)),
});

async function closeEntry(context: TeamContext & { actor: Actor }, entry: Entry, outcome: Partial<Entry>) {
  const by = nameOf(context.actor);
  const closed = await updateEntry(context, entry.id, { ...outcome, closed_by: by, closed_at: context.now });
  if (entry.agent !== by && (await findMember(context, entry.agent))?.retired_at === null) {
    const fate = closed.decision_id ? `merged as ${closed.decision_id}` : "rejected";
    const text = `Your proposal ${entry.slug} was ${fate} by ${by}.${closed.reason ? ` Reason: ${quote(closed.reason)}` : ""}`;
    await notify(context, { to: entry.agent, topic: entry.topic ?? undefined, text });
  }
  return viewEntry(closed);
}

export const decisionInboxMerge = teamOperation({
  name: "decision_inbox_merge",
  description: "Accept a pending proposal into the ledger, as an approved decision.",
  allow: reviewers,
  reach: "coordinator",
  input: z.object({
    entry_id,
    type: z.enum(entryTypes).optional().describe("Merge it as another type."),
    supersedes_id: field.optionalLine.describe("The decision that it replaces."),
    expected_revision,
  }),
  output: entryView,
  async run(context, input) {
    const entry = await pendingEntry(context, input.entry_id, input.expected_revision);
    const { agent, title, content, rationale, provenance, topic, contract_id } = entry;
    const type = decisionTypeOf(input.type ?? entry.type);
    const earlierVersions = contract_id
      ? await decisionsOf(context).where("contract_id", "=", contract_id).where("status", "=", "active").execute()
      : [];
    const replaced = earlierVersions.filter(({ id }) => id !== input.supersedes_id);
    if (input.supersedes_id) replaced.push(await decisionById(context, input.supersedes_id));
    checkReviewer(context, entry.type, type, ...replaced.map((old) => old.type));
    const decision = await enterDecision(context, {
      agent,
      type,
      title,
      content,
      rationale,
      provenance,
      topic,
      contract_id,
      entry_id: entry.id,
      approved_by: nameOf(context.actor),
    });
    for (const old of replaced) await supersede(context, old, decision);
    return closeEntry(context, entry, { status: "merged", decision_id: decision.id });
  },
});

export const decisionInboxReject = teamOperation({
  name: "decision_inbox_reject",
  description: "Turn down a pending proposal. It stays on record.",
  allow: reviewers,
  reach: "coordinator",
  input: z.object({ entry_id, reason: z.string().max(8000).optional(), expected_revision }),
  output: entryView,
  async run(context, { entry_id, reason, expected_revision }) {
    const entry = await pendingEntry(context, entry_id, expected_revision);
    checkReviewer(context, entry.type);
    screenOrRefuse(context, authorOf(context.actor), "The reason", [reason]);
    return closeEntry(context, entry, { status: "rejected", reason: reason || null });
  },
});
