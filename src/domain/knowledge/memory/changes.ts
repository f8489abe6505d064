import { Refusal } from "../../../core/errors.ts";
import { digest, newId } from "../../../core/id.ts";
import { storable } from "../../../core/text.ts";
import type { Importance, MemoryScope, MemoryType } from "../../../core/vocabulary.ts";
import { flag } from "../../../store/columns.ts";
import { insertRows } from "../../../store/prepared.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { notify } from "../../messaging/message-log.ts";
import type { Author } from "../authorship.ts";
import { laneOf, lanesOf } from "../context/eligibility.ts";
import { retract } from "../context/retractions.ts";
import { parkHeldRecord, screenOrRefuse, screenRecord } from "../held-records.ts";
import { namespaceToWrite, privateNamespace, sharedNamespace, takePosition } from "../recall/namespaces.ts";
import { addToIndex, isSearchable, removeFromIndex } from "../recall/term-index.ts";
import { dropVector } from "../recall/vectors.ts";
import { changed, keepRevision } from "../revisions.ts";
import type { Memory } from "./memories.ts";
import { packTags, tagsOf } from "./memories.ts";

const DEFAULT_IMPORTANCE = "medium";

interface MemoryEdit {
  type?: MemoryType;
  kind?: string;
  content?: string;
  importance?: Importance;
  tags?: string[];
}

interface NewMemory extends MemoryEdit {
  scope: MemoryScope;
  agent: string;
  type: MemoryType;
  content: string;
  sessionId?: string;
  /** For one that is imported. */
  createdAt?: number;
  id?: string | undefined;
}

/** Equal for two writes of the same thing, however their lines end or wrap. */
const fingerprintOf = ({ scope, agent, type, content }: NewMemory | Omit<Memory, "fingerprint">) =>
  digest(JSON.stringify([scope, agent, type, content.normalize("NFC").replace(/\s+/g, " ").trim()])).slice(0, 32);

const withFingerprint = ({ tx }: TeamContext, namespace: number, fingerprint: string) =>
  tx
    .selectFrom("memories")
    .selectAll()
    .where("shelf", "=", namespace)
    .where("fingerprint", "=", fingerprint)
    .executeTakeFirst();

const textsOf = ({ content, kind, tags }: MemoryEdit) => [content, kind, tags?.join(" ")];

export async function recordMemory(context: TeamContext, author: Author, draft: NewMemory): Promise<Memory> {
  const { tx, team, now } = context;
  const texts = [...textsOf(draft), draft.sessionId];
  const suspicion = screenRecord(context, author, "The memory", texts);
  const namespace = await namespaceToWrite(
    context,
    draft.scope === "private" ? await privateNamespace(context, draft.agent) : sharedNamespace(context),
  );
  const fingerprint = fingerprintOf(draft);
  const earlier = await withFingerprint(context, namespace.id, fingerprint);
  if (earlier) return repeat(context, author, earlier, draft);
  const memory: Memory = {
    id: draft.id ?? newId("mem"),
    team_id: team.id,
    shelf: namespace.id,
    position: await takePosition(context, namespace),
    scope: draft.scope,
    agent: draft.agent,
    author: author.name,
    type: draft.type,
    kind: draft.kind ?? null,
    content: storable(draft.content),
    importance: draft.importance ?? DEFAULT_IMPORTANCE,
    tags: packTags(draft.tags ?? []),
    session_id: draft.sessionId ?? null,
    provenance: author.provenance,
    trust: author.provenance === "legacy" ? "legacy" : "pending",
    approved_by: null,
    hold: suspicion ? "held" : null,
    revision: 1,
    fingerprint,
    lane: null,
    awaits_vector: flag(!suspicion),
    created_at: draft.createdAt ?? now,
    updated_at: now,
    archived_at: null,
  };
  memory.lane = laneOf(memory);
  await insertRows(tx, "memories", [memory]);
  await addToIndex(context, memory);
  if (suspicion) await parkHeldRecord(context, { kind: "memory", id: memory.id, agent: draft.agent, texts }, suspicion);
  context.emit("memory.updated", { id: memory.id });
  return memory;
}

/**
 * The same text again may add tags to a memory or change its importance, but the default importance says nothing new. Only the
 * operator brings one back from the archive that way.
 */
async function repeat(context: TeamContext, author: Author, earlier: Memory, draft: NewMemory): Promise<Memory> {
  const memory = author.provenance === "human" ? await archiveMemory(context, earlier, false) : earlier;
  if (!isSearchable(memory) || author.provenance === "legacy") return memory;
  return editMemory(context, author, memory, {
    kind: draft.kind,
    importance: draft.importance === DEFAULT_IMPORTANCE ? undefined : draft.importance,
    tags: [...new Set([...tagsOf(memory), ...(draft.tags ?? [])])],
  });
}

/** The one way that a stored memory changes, so that its lane, its index entries and its vector always follow. */
async function replace(context: TeamContext, before: Memory, wanted: Memory): Promise<Memory> {
  const after = { ...wanted, lane: laneOf(wanted) };
  const isStale = after.content !== before.content || isSearchable(after) !== isSearchable(before);
  if (isStale) await dropVector(context, before.id);
  const { id, awaits_vector: _, ...columns } = after;
  await context.tx
    .updateTable("memories")
    .set({ ...columns, awaits_vector: isStale ? flag(isSearchable(after)) : undefined })
    .where("id", "=", id)
    .execute();
  await removeFromIndex(context, before);
  await addToIndex(context, after);
  const what = after.archived_at !== null ? "archived" : "changed";
  await retract(
    context,
    id,
    `Memory ${id} was ${what}. Do not rely on what it said.`,
    (member) => after.content !== before.content || after.lane === null || !lanesOf(member).includes(after.lane),
  );
  context.emit("memory.updated", { id });
  return after;
}

export async function editMemory(
  context: TeamContext,
  author: Author,
  memory: Memory,
  edit: MemoryEdit,
): Promise<Memory> {
  const { type, kind, content, importance, tags } = edit;
  const edited = changed(memory, {
    type,
    kind,
    content: content && storable(content),
    importance,
    tags: tags && packTags(tags),
  });
  if (!edited) return memory;
  if (memory.hold) throw new Refusal("conflict", `${memory.id} is held for the operator, and cannot be edited.`);
  screenOrRefuse(context, author, "The memory", textsOf(edit));
  const fingerprint = fingerprintOf(edited);
  const twin = await withFingerprint(context, memory.shelf, fingerprint);
  if (twin && twin.id !== memory.id)
    throw new Refusal("conflict", `${twin.id} already says that. Archive this one instead.`);
  await keepRevision(context, memory);
  // An edit must not be a way around review: what was approved is not any more, and what was legacy still is.
  const standing =
    memory.trust === "legacy" ? {} : ({ trust: "pending", approved_by: null, provenance: author.provenance } as const);
  return replace(context, memory, {
    ...edited,
    ...standing,
    fingerprint,
    author: author.name,
    revision: memory.revision + 1,
    updated_at: context.now,
  });
}

export async function approveMemory(context: TeamContext, memory: Memory, approver: string): Promise<Memory> {
  if (memory.hold)
    throw new Refusal("conflict", `${memory.id} is held by the injection screen. See: troupe approvals.`);
  if (memory.scope === "private")
    throw new Refusal("conflict", `${memory.id} is a private note, which never enters a prompt.`);
  return memory.trust === "approved"
    ? memory
    : replace(context, memory, { ...memory, trust: "approved", approved_by: approver });
}

export const archiveMemory = async (context: TeamContext, memory: Memory, archived: boolean) =>
  archived === (memory.archived_at !== null)
    ? memory
    : replace(context, memory, { ...memory, archived_at: archived ? context.now : null });

export const returnToLegacy = (context: TeamContext, memory: Memory) =>
  replace(context, memory, { ...memory, trust: "legacy", approved_by: null, archived_at: null });

export async function settleHeldMemory(context: TeamContext, id: string, released: boolean): Promise<void> {
  const memory = await context.tx.selectFrom("memories").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  await replace(context, memory, { ...memory, hold: released ? null : "discarded" });
  await notify(context, {
    to: memory.agent,
    text: `The operator ${released ? "released" : "discarded"} your held memory ${id}.`,
  });
}
