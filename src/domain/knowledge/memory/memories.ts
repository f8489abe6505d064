import type { SelectQueryBuilder } from "kysely";
import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { iso, isoOrNull } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { quote } from "../../../core/text.ts";
import { importances, memoryScopes, memoryTypes, provenances, trustStates } from "../../../core/vocabulary.ts";
import type { Row, Tables } from "../../../store/tables.ts";
import { contains } from "../../../store/text-match.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Page, PageRequest } from "../../kernel/page.ts";
import { onePage, readPage } from "../../kernel/page.ts";
import { spellingOf } from "../authorship.ts";
import type { MemoryNamespace } from "../recall/namespaces.ts";
import { findNamespace } from "../recall/namespaces.ts";

export type Memory = Row<"memories">;
export type MemoryQuery = SelectQueryBuilder<Tables, "memories", object>;

export const packTags = (tags: string[]) => `,${tags.join(",")},`;
export const tagsOf = ({ tags }: Pick<Memory, "tags">) => tags.split(",").filter(Boolean);

/** The operator in person: a private note is for its member alone, but a secret in one must be erasable. */
export const isOwnerInPerson = (actor: Actor) => actor.role === "owner" && !actor.viaModel;

export async function memoryById(context: TeamContext & { actor: Actor }, id: string): Promise<Memory> {
  const { tx, team, actor } = context;
  const memory = await tx
    .selectFrom("memories")
    .selectAll()
    .where("id", "=", id)
    .where("team_id", "=", team.id)
    .executeTakeFirst();
  const isOpen = memory?.scope !== "private" && memory?.hold === null;
  if (memory && (isOpen || isOwnerInPerson(actor) || (actor.role === "member" && actor.name === memory.agent)))
    return memory;
  throw new Refusal("not-found", `No memory ${quote(id)} in ${team.name}.`);
}

export const memoryFilter = z.object({
  agent_name: field.optionalLine,
  type: z.enum(memoryTypes).optional(),
  importance: z.enum(importances).optional(),
  tags: field.tags.optional().describe("Any of these."),
  trust_state: z.enum(trustStates).optional(),
});

export type MemoryFilter = z.output<typeof memoryFilter> & { archived?: boolean };

export async function filtered(
  context: TeamContext,
  namespace: MemoryNamespace,
  filter: MemoryFilter,
): Promise<MemoryQuery> {
  const { agent_name, type, importance, tags, trust_state, archived } = filter;
  let query = context.tx
    .selectFrom("memories")
    .where("memories.shelf", "=", namespace.id)
    .where("hold", "is", null)
    .where("archived_at", archived ? "is not" : "is", null);
  if (agent_name) query = query.where("agent", "=", await spellingOf(context, agent_name));
  if (type) query = query.where("type", "=", type);
  if (importance) query = query.where("importance", "=", importance);
  if (trust_state) query = query.where("trust", "=", trust_state);
  // Store format 9 kept the # that was typed before a tag.
  const spellings = tags?.flatMap((tag) => [`,${tag},`, `,#${tag},`]) ?? [];
  if (spellings.length > 0) query = query.where((eb) => eb.or(spellings.map((tag) => contains("tags", tag))));
  return query;
}

export async function listMemories(
  context: TeamContext,
  namespaceName: string,
  filter: MemoryFilter,
  page: PageRequest,
): Promise<Page<Memory>> {
  const namespace = await findNamespace(context, namespaceName);
  return namespace
    ? readPage((await filtered(context, namespace, filter)).selectAll(), "id", page, "desc")
    : onePage([]);
}

export const memoryView = z.object({
  id: z.string(),
  scope: z.enum(memoryScopes),
  agentName: z.string(),
  author: z.string().describe("Who wrote this revision."),
  type: z.enum(memoryTypes),
  kind: z.string().nullable(),
  content: z.string(),
  importance: z.enum(importances),
  tags: z.array(z.string()),
  sessionId: z.string().nullable(),
  provenance: z.enum(provenances),
  trustState: z.enum(trustStates),
  approvedBy: z.string().nullable(),
  held: z.boolean().describe("Stopped by the injection screen. Nobody can find it unless the operator releases it."),
  reach: z.enum(["nobody", "agent", "team"]).describe("Whose prompts it may enter, whatever the work."),
  revision: z.number(),
  createdAt: z.string(),
  updatedAt: z.string(),
  archivedAt: z.string().nullable(),
});

export const viewMemory = (memory: Memory): z.output<typeof memoryView> => ({
  id: memory.id,
  scope: memory.scope,
  agentName: memory.agent,
  author: memory.author,
  type: memory.type,
  kind: memory.kind,
  content: memory.content,
  importance: memory.importance,
  tags: tagsOf(memory),
  sessionId: memory.session_id,
  provenance: memory.provenance,
  trustState: memory.trust,
  approvedBy: memory.approved_by,
  held: memory.hold !== null,
  reach: memory.lane === null ? "nobody" : memory.lane === "all" ? "team" : "agent",
  revision: memory.revision,
  createdAt: iso(memory.created_at),
  updatedAt: iso(memory.updated_at),
  archivedAt: isoOrNull(memory.archived_at),
});
