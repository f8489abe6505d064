import type { OmissionReason } from "../../../core/vocabulary.ts";
import { isBoundaryType } from "../../../core/vocabulary.ts";
import type { Row } from "../../../store/tables.ts";

// What may enter a prompt. Every rule for that is here, free of the database. docs/guides/memory.md states them in prose.

type Judged = Pick<
  Row<"memories">,
  "scope" | "agent" | "type" | "importance" | "tags" | "trust" | "hold" | "archived_at"
>;

/** Why a memory may not enter the prompt of its own agent, or of another. Undefined if it may. */
export function whyIneligible(memory: Judged, isOwn: boolean): OmissionReason | undefined {
  if (memory.hold !== null) return "held";
  if (memory.archived_at !== null) return "archived";
  if (memory.trust === "legacy") return "legacy";
  if (memory.scope === "private") return "wrong-type";
  if (memory.type === "core_context" && isOwn) return undefined;
  if (memory.type !== "learning" && memory.type !== "pattern") return "wrong-type";
  if (memory.importance !== "high") return "not-high-importance";
  if (isOwn) return undefined;
  if (!memory.tags.includes(",cross-team,")) return "not-cross-team";
  return memory.trust === "approved" ? undefined : "not-approved";
}

/** With `context_related`, why a memory that the rules above leave out was not given as a match either. */
export function whyUnrelated({ trust }: Pick<Judged, "trust">, standing: OmissionReason): OmissionReason {
  if (standing === "held" || standing === "archived" || standing === "legacy") return standing;
  return trust === "approved" ? "not-related" : "not-approved";
}

export function whyNotBoundary({
  status,
  trust,
  type,
}: Pick<Row<"decisions">, "status" | "trust" | "type">): OmissionReason | undefined {
  if (status !== "active") return status;
  if (trust !== "approved") return "legacy";
  return isBoundaryType(type) ? undefined : "not-a-boundary";
}

/** The lanes that an agent's prompts draw on: its core context, its other memories, and what is shared with everybody. */
export const lanesOf = (agent: string): [core: string, own: string, shared: string] => [
  `core:${agent}`,
  `own:${agent}`,
  "all",
];

/** The rules' verdict as one indexed value, so that compiling reads no memory that it could not use. */
export function laneOf(memory: Judged): string | null {
  const [core, own, shared] = lanesOf(memory.agent);
  if (whyIneligible(memory, true)) return null;
  if (memory.type === "core_context") return core;
  return whyIneligible(memory, false) ? own : shared;
}
