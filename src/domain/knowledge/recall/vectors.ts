import { sql } from "kysely";
import type { Store } from "../../../store/store.ts";
import type { Database } from "../../../store/tables.ts";
import type { Services, TeamContext } from "../../kernel/context.ts";
import type { MemoryQuery } from "../memory/memories.ts";

interface Unembedded {
  id: string;
  shelf: number;
  revision: number;
  content: string;
}

const NEAREST = 100;

export const awaitingVectors = (db: Database, limit: number): Promise<Unembedded[]> =>
  db
    .selectFrom("memories")
    .select(["id", "shelf", "revision", "content"])
    .where("awaits_vector", "=", sql.lit(1 as const))
    .orderBy("id")
    .limit(limit)
    .execute();

/** Vectors of another model or size cannot be compared with this one's. Their memories are queued again. */
export function adoptModel(store: Store, model: string, dimensions: number): Promise<void> {
  return store.change(async (tx) => {
    await tx
      .deleteFrom("memory_vectors")
      .where((eb) => eb.or([eb("model", "!=", model), eb("dimensions", "!=", dimensions)]))
      .execute();
    await tx
      .updateTable("memories")
      .set({ awaits_vector: 1 })
      .where("awaits_vector", "=", 0)
      .where("hold", "is", null)
      .where("archived_at", "is", null)
      .where(({ not, exists, selectFrom }) =>
        not(exists(selectFrom("memory_vectors").select("memory_id").whereRef("memory_id", "=", "memories.id"))),
      )
      .execute();
  });
}

/** A memory that has changed since it was read stays in the queue. One that the model refused leaves it with no vector. */
export function saveVectors(
  store: Store,
  model: string,
  embedded: (Unembedded & { vector: number[] | undefined })[],
): Promise<void> {
  return store.change(async (tx) => {
    for (const { id, shelf, revision, vector } of embedded) {
      const current = await tx
        .updateTable("memories")
        .set({ awaits_vector: 0 })
        .where("id", "=", id)
        .where("revision", "=", revision)
        .where("awaits_vector", "=", 1)
        .returning("id")
        .executeTakeFirst();
      // A vector of zeros has no direction, and so no distance.
      if (!current || !vector?.some(Boolean)) continue;
      const row = { memory_id: id, shelf, model, dimensions: vector.length, vector: store.vectors.encode(vector) };
      await tx.insertInto("memory_vectors").values(row).execute();
    }
  });
}

export const dropVector = ({ tx }: TeamContext, id: string) =>
  tx.deleteFrom("memory_vectors").where("memory_id", "=", id).execute();

/** The positions of the memories that are nearest in meaning, of those that the search admits. */
export async function nearest(
  candidates: MemoryQuery,
  { store, settings }: Services,
  vector: number[],
): Promise<number[]> {
  const rows = await candidates
    .innerJoin("memory_vectors as v", "v.memory_id", "memories.id")
    .select("memories.position")
    .where("v.model", "=", settings.embeddingModel ?? "")
    .where("v.dimensions", "=", vector.length)
    .orderBy(store.vectors.distance(vector))
    .limit(NEAREST)
    .execute();
  return rows.map((row) => row.position);
}
