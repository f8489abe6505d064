import type { MemoryScope } from "../../../core/vocabulary.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import type { Memory, MemoryFilter, MemoryQuery } from "../memory/memories.ts";
import { filtered } from "../memory/memories.ts";
import { findNamespace } from "./namespaces.ts";
import { fuse } from "./relevance.ts";
import { matching } from "./term-index.ts";
import { nearest } from "./vectors.ts";

export interface Search extends MemoryFilter {
  shelf: string;
  scopes: MemoryScope[];
  query: string;
}

const LARGEST_BATCH = 4000;

/** The first `count` of the ranked positions that the query admits, in rank order. */
export async function readRanked(admitted: MemoryQuery, ranked: number[], count: number): Promise<Memory[]> {
  const found: Memory[] = [];
  for (let start = 0, size = count; start < ranked.length && found.length < count; start += size, size *= 4) {
    size = Math.min(size, LARGEST_BATCH);
    const positions = ranked.slice(start, start + size);
    const rows = await admitted.selectAll().where("position", "in", positions).execute();
    const byPosition = new Map(rows.map((row) => [row.position, row]));
    found.push(...positions.flatMap((position) => byPosition.get(position) ?? []));
  }
  return found.slice(0, count);
}

/** Full text, fused with meaning while an embedding model answers. */
export async function search(context: StepwiseContext, wanted: Search, count: number): Promise<Memory[]> {
  const { services } = context;
  const namespace = await findNamespace(context, wanted.shelf);
  if (!namespace) return [];
  const admitted = (await filtered(context, namespace, wanted)).where("scope", "in", wanted.scopes);
  const [byWords, vector] = await Promise.all([
    matching(context, namespace, wanted.scopes, wanted.query),
    services.embedQuery?.(wanted.query),
  ]);
  return readRanked(admitted, vector ? fuse([byWords, await nearest(admitted, services, vector)]) : byWords, count);
}
