import { z } from "zod";
import { nameOf } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { decisionStatuses, decisionTypes, trustStates } from "../../../core/vocabulary.ts";
import { mentions } from "../../../store/text-match.ts";
import { everyone, reviewers, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { checkRevision } from "../../kernel/revision.ts";
import { agentFor, authorOf, spellingOf } from "../authorship.ts";
import { screenOrRefuse } from "../held-records.ts";
import { checkReviewer } from "../reviewers.ts";
import { changed, revisionsOf } from "../revisions.ts";
import type { Decision } from "./ledger.ts";
import {
  checkSuccessor,
  decisionById,
  decisionsOf,
  decisionView,
  enterDecision,
  latestSuccessor,
  reviseDecision,
  supersede,
  viewDecision,
} from "./ledger.ts";

const decision_id = field.reference;
const type = z.enum(decisionTypes);
const instead = "Propose it with decision_inbox_submit.";

export const decisionCreate = teamOperation({
  name: "decision_create",
  description: "Enter an approved decision in the ledger. Architectural and scope decisions bind every member.",
  allow: reviewers,
  instead,
  reach: "coordinator",
  unlisted: ["agent_name"],
  input: z.object({
    agent_name: field.optionalLine.describe("Whose decision it is. Default: the caller's."),
    type,
    title: field.line,
    content: field.text,
    rationale: z.string().optional(),
    supersedes_id: field.optionalLine.describe("The decision that it replaces."),
  }),
  output: decisionView,
  async run(context, { agent_name, type, title, content, rationale, supersedes_id }) {
    const author = authorOf(context.actor);
    const old = supersedes_id ? await decisionById(context, supersedes_id) : undefined;
    checkReviewer(context, type, old?.type ?? type);
    screenOrRefuse(context, author, "The decision", [title, content, rationale]);
    const decision = await enterDecision(context, {
      agent: await agentFor(context, agent_name),
      type,
      title,
      content,
      rationale: rationale || null,
      provenance: author.provenance,
      approved_by: author.name,
    });
    if (old) await supersede(context, old, decision);
    return viewDecision(decision);
  },
});

export const decisionList = teamOperation({
  name: "decision_list",
  description: "List what the team has decided, oldest first.",
  allow: everyone,
  reach: "turn",
  unlisted: ["type", "agent", "status", "trust_state", "latest", "limit"],
  effect: "reads",
  input: z.object({
    query: field.optionalLine.describe("Words that it must hold."),
    type: type.optional(),
    agent: field.optionalLine,
    status: z.enum([...decisionStatuses, "all"]).default("active"),
    trust_state: z.enum(trustStates).optional(),
    latest: z.boolean().optional().describe("Newest first."),
    ...pageInput,
  }),
  output: pageOf(decisionView),
  async run(context, input) {
    let query = decisionsOf(context);
    if (input.query) query = query.where(mentions(["title", "content"], input.query));
    if (input.type) query = query.where("type", "=", input.type);
    if (input.agent) query = query.where("agent", "=", await spellingOf(context, input.agent));
    if (input.status !== "all") query = query.where("status", "=", input.status);
    if (input.trust_state) query = query.where("trust", "=", input.trust_state);
    return mapPage(await readPage(query, "id", input, input.latest ? "desc" : "asc"), viewDecision);
  },
});

export const decisionGet = teamOperation({
  name: "decision_get",
  description: "Read one decision.",
  allow: everyone,
  reach: "turn",
  effect: "reads",
  input: z.object({ decision_id }),
  output: decisionView.extend({ supersedes: z.array(z.object({ id: z.string(), title: z.string() })) }),
  async run(context, { decision_id }) {
    const replaced = context.tx
      .selectFrom("decisions")
      .select(["id", "title"])
      .where("superseded_by", "=", decision_id);
    return {
      ...viewDecision(await decisionById(context, decision_id)),
      supersedes: await replaced.orderBy("id").execute(),
    };
  },
});

export const decisionRevisions = teamOperation({
  name: "decision_revisions",
  description: "List every revision of a decision, oldest first.",
  allow: everyone,
  effect: "reads",
  input: z.object({ decision_id, ...pageInput }),
  output: pageOf(decisionView),
  run: async (context, input) =>
    mapPage(await revisionsOf(context, await decisionById(context, input.decision_id), input), viewDecision),
});

export const decisionUpdate = teamOperation({
  name: "decision_update",
  description:
    "Reword, supersede, archive or reinstate a decision. A reinstated one supersedes its successor. Revisions are kept.",
  allow: reviewers,
  instead,
  reach: "coordinator",
  input: z.object({
    decision_id,
    status: z.enum(decisionStatuses).optional(),
    title: field.optionalLine,
    content: field.text.optional(),
    rationale: z.string().optional(),
    superseded_by_id: field.optionalLine,
    expected_revision: field.count.optional(),
  }),
  output: decisionView,
  async run(context, { decision_id, title, content, rationale, superseded_by_id, expected_revision, ...input }) {
    const decision = await decisionById(context, decision_id);
    checkReviewer(context, decision.type);
    checkRevision(decision, expected_revision);
    screenOrRefuse(context, authorOf(context.actor), "The decision", [title, content, rationale]);
    const status = input.status ?? (superseded_by_id ? "superseded" : undefined);
    if (superseded_by_id && status === "active")
      throw new Refusal("invalid", "superseded_by_id: an active decision has no successor.");
    if (superseded_by_id) await checkSuccessor(context, decision, superseded_by_id);
    const wording = { title, content, rationale: rationale === "" ? null : rationale };
    const answersForIt = decision.trust === "approved" && changed<Decision>(decision, wording);
    const successor = status === "active" ? await latestSuccessor(context, decision) : undefined;
    if (successor) {
      checkReviewer(context, successor.type);
      // An archived successor stays so, but is linked, in case it is reinstated in turn.
      const fate = successor.status === "active" ? "superseded" : undefined;
      await reviseDecision(context, successor, { status: fate, superseded_by: decision.id });
    }
    return viewDecision(
      await reviseDecision(context, decision, {
        ...wording,
        status,
        superseded_by: status === "active" ? null : superseded_by_id,
        approved_by: answersForIt ? nameOf(context.actor) : undefined,
      }),
    );
  },
});

export const decisionApprove = teamOperation({
  name: "decision_approve",
  description: "Approve a legacy decision, or give a decision another type.",
  allow: reviewers,
  reach: "coordinator",
  input: z.object({ decision_id, type: type.optional(), expected_revision: field.count.optional() }),
  output: decisionView,
  async run(context, { decision_id, expected_revision, ...input }) {
    const decision = await decisionById(context, decision_id);
    const { type = decision.type } = input;
    checkReviewer(context, decision.type, type);
    checkRevision(decision, expected_revision);
    if (decision.trust === "approved" && type === decision.type) return viewDecision(decision);
    return viewDecision(
      await reviseDecision(context, decision, { type, trust: "approved", approved_by: nameOf(context.actor) }),
    );
  },
});
