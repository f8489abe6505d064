import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { nameOf } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { nameKey } from "../../../core/text.ts";
import { importances, memoryTypes } from "../../../core/vocabulary.ts";
import {
  everyone,
  owner,
  ownerAndMembers,
  reviewers,
  stepwiseOperation,
  teamOperation,
} from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf } from "../../kernel/page.ts";
import { checkRevision } from "../../kernel/revision.ts";
import { agentFor, authorOf } from "../authorship.ts";
import { privateNamespace, sharedNamespace } from "../recall/namespaces.ts";
import { checkReviewer } from "../reviewers.ts";
import { revisionsOf } from "../revisions.ts";
import { approveMemory, archiveMemory, editMemory, recordMemory } from "./changes.ts";
import { eraseMemory } from "./erasure.ts";
import type { Memory } from "./memories.ts";
import { isOwnerInPerson, listMemories, memoryById, memoryFilter, memoryView, viewMemory } from "./memories.ts";

const memory_id = field.reference;

const labels = {
  importance: z.enum(importances).optional(),
  tags: field.tags.optional(),
};

function checkOwn({ actor }: { actor: Actor }, memory: Memory): void {
  if (actor.role === "member" && actor.name !== memory.agent)
    throw new Refusal("forbidden", `${memory.id} is ${memory.agent}'s to change.`);
}

export const memoryRecord = teamOperation({
  name: "memory_record",
  description:
    "Record a lesson. One of high importance comes back in your later turns, and once approved and tagged cross-team, in teammates'.",
  allow: ownerAndMembers,
  reach: "turn",
  unlisted: ["agent_name", "session_id"],
  input: z.object({
    agent_name: field.optionalLine.describe("Whose memory it is. Default: the caller's."),
    type: z.enum(memoryTypes),
    content: field.text,
    ...labels,
    session_id: field.optionalLine,
  }),
  output: memoryView,
  async run(context, { agent_name, session_id: sessionId, type, content, importance, tags }) {
    const agent = await agentFor(context, agent_name);
    return viewMemory(
      await recordMemory(context, authorOf(context.actor), {
        scope: "agent",
        agent,
        type,
        content,
        importance,
        tags,
        sessionId,
      }),
    );
  },
});

export const memoryList = teamOperation({
  name: "memory_list",
  description: "List memories, newest first.",
  allow: everyone,
  effect: "reads",
  ownerArguments: ["private"],
  input: z.object({
    ...memoryFilter.shape,
    archived: z.boolean().optional().describe("List the archived ones instead."),
    private: z.boolean().optional().describe("List the agent's private notes instead. For the owner."),
    ...pageInput,
  }),
  output: pageOf(memoryView),
  async run(context, input) {
    if (!input.private) return mapPage(await listMemories(context, sharedNamespace(context), input, input), viewMemory);
    if (!isOwnerInPerson(context.actor)) throw new Refusal("forbidden", "Only the owner lists private notes.");
    if (!input.agent_name) throw new Refusal("invalid", "agent_name: is required for private notes.");
    return mapPage(
      await listMemories(context, await privateNamespace(context, input.agent_name), input, input),
      viewMemory,
    );
  },
});

export const memoryGet = teamOperation({
  name: "memory_get",
  description: "Read one memory.",
  allow: everyone,
  effect: "reads",
  input: z.object({ memory_id, agent_name: field.optionalLine }),
  output: memoryView,
  async run(context, { memory_id, agent_name }) {
    const memory = await memoryById(context, memory_id);
    if (agent_name && nameKey(agent_name) !== nameKey(memory.agent)) {
      throw new Refusal("not-found", `${memory_id} is ${memory.agent}'s memory, not ${agent_name}'s.`);
    }
    return viewMemory(memory);
  },
});

export const memoryRevisions = teamOperation({
  name: "memory_revisions",
  description: "List every revision of a memory, oldest first.",
  allow: everyone,
  effect: "reads",
  input: z.object({ memory_id, ...pageInput }),
  output: pageOf(memoryView),
  run: async (context, input) =>
    mapPage(await revisionsOf(context, await memoryById(context, input.memory_id), input), viewMemory),
});

export const memoryUpdate = teamOperation({
  name: "memory_update",
  description: "Correct a memory. It loses its approval.",
  allow: ownerAndMembers,
  reach: "turn",
  unlisted: ["type", "kind", "importance", "tags"],
  input: z.object({
    memory_id,
    expected_revision: field.count,
    type: z.enum(memoryTypes).optional(),
    kind: field.optionalLine,
    content: field.text.optional(),
    ...labels,
  }),
  output: memoryView,
  async run(context, input) {
    const memory = await memoryById(context, input.memory_id);
    checkOwn(context, memory);
    checkRevision(memory, input.expected_revision);
    return viewMemory(await editMemory(context, authorOf(context.actor), memory, input));
  },
});

export const memoryApprove = teamOperation({
  name: "memory_approve",
  description: "Approve a pending or legacy memory, so that the rules for approved memory apply to it.",
  allow: reviewers,
  reach: "coordinator",
  input: z.object({ memory_id, expected_revision: field.count.optional() }),
  output: memoryView,
  async run(context, input) {
    const memory = await memoryById(context, input.memory_id);
    checkReviewer(context, memory.type);
    checkRevision(memory, input.expected_revision);
    return viewMemory(await approveMemory(context, memory, nameOf(context.actor)));
  },
});

export const memoryArchive = teamOperation({
  name: "memory_archive",
  description: "Take a memory out of searches and prompts. It stays on record.",
  allow: ownerAndMembers,
  input: z.object({ memory_id }),
  output: memoryView,
  async run(context, { memory_id }) {
    const memory = await memoryById(context, memory_id);
    checkOwn(context, memory);
    return viewMemory(await archiveMemory(context, memory, true));
  },
});

export const memoryRestore = teamOperation({
  name: "memory_restore",
  description: "Bring a memory back from the archive.",
  allow: owner,
  input: z.object({ memory_id }),
  output: memoryView,
  run: async (context, { memory_id }) =>
    viewMemory(await archiveMemory(context, await memoryById(context, memory_id), false)),
});

export const memoryErase = stepwiseOperation({
  name: "memory_erase",
  description:
    "Erase a memory for good, with its revisions, its index entries and its copies in journals. For a pasted secret.",
  allow: owner,
  whenArchived: true,
  input: z.object({ memory_id }),
  output: z.object({ id: z.string() }),
  async run({ change, services }, { memory_id }) {
    await change(async (context) => eraseMemory(context, await memoryById(context, memory_id)));
    await services.store.shred();
    return { id: memory_id };
  },
});
