import { APICallError, embedMany } from "ai";
import { MINUTE, SECOND, sleepUntil, withTimeout } from "../../core/clock.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { adoptModel, awaitingVectors, saveVectors } from "../../domain/knowledge/recall/vectors.ts";
import type { Runtime } from "../turns/turn.ts";
import { connectProvider } from "./providers.ts";

const BATCH = 32;

/** Within the input limit of the common embedding models. The rest of a longer text is found by its words alone. */
const CHARACTERS = 6000;

const TIMEOUT = { query: 3 * SECOND, batch: 2 * MINUTE };
const LONGEST_PAUSE = 5 * MINUTE;

const isRefusedInput = (error: unknown) =>
  APICallError.isInstance(error) && [400, 413, 422].includes(error.statusCode ?? 0);

/**
 * Embeds memories after they are written, so that no write waits for a model. The queue is a flag on each memory, and so
 * outlasts an outage or a restart. While the model is down, searches go by words alone and do not wait for it.
 */
export async function startEmbedder({ store, clock, settings, log }: Runtime, name: string) {
  const { client, id, key } = await connectProvider(name, settings).catch((error) => {
    throw new Refusal("invalid", `TROUPE_EMBEDDING_MODEL: ${messageOf(error)}`).because(error);
  });
  await store.vectors.enable().catch((error) => {
    const extension = store.engine === "postgres" ? "pgvector" : "sqlite-vec";
    throw new Refusal(
      "invalid",
      `TROUPE_EMBEDDING_MODEL needs ${extension}, which did not load: ${messageOf(error)}.`,
    ).because(error);
  });
  const model = client.embeddingModel(id);
  const stopping = new AbortController();
  /** The size of the model's vectors. It is unknown until the model has answered, and again once it has failed. */
  let dimensions: number | undefined;
  let wakeUp = () => {};
  /** Every host embeds its own queries, and one of them the memories. */
  let isLeading = false;

  async function embed(texts: string[], timeout: number): Promise<number[][]> {
    const abortSignal = withTimeout(stopping.signal, timeout);
    const values = texts.map((text) => clip(text, CHARACTERS));
    const { embeddings } = await embedMany({ model, values, maxRetries: 0, abortSignal });
    if (embeddings.length !== texts.length) throw new Error("it did not give one vector for each text");
    if (dimensions && embeddings[0]?.length !== dimensions) throw new Error("its vectors have changed size");
    return embeddings;
  }

  /** One text that the model refuses must not hold up the rest. */
  async function embedEach(texts: string[]): Promise<(number[] | undefined)[]> {
    try {
      return await embed(texts, TIMEOUT.batch);
    } catch (error) {
      if (!isRefusedInput(error)) throw error;
      if (texts.length === 1) return [undefined];
      const vectors = [];
      for (const text of texts) vectors.push(...(await embedEach([text])));
      return vectors;
    }
  }

  async function drain(): Promise<void> {
    if (!dimensions) {
      const [probe = []] = await embed(["probe"], TIMEOUT.batch);
      await adoptModel(store, name, probe.length);
      dimensions = probe.length;
    }
    while (isLeading) {
      const batch = await awaitingVectors(store.db, BATCH);
      if (batch.length === 0) return;
      const vectors = await embedEach(batch.map((memory) => memory.content));
      await saveVectors(
        store,
        name,
        batch.map((memory, index) => ({ ...memory, vector: vectors[index] })),
      );
    }
  }

  function noteFailure(error: unknown): void {
    dimensions = undefined;
    const cause = key.value ? messageOf(error).replaceAll(key.value, "[key]") : messageOf(error);
    if (!stopping.signal.aborted)
      log.warn({ model: name, cause }, "the embedding model failed; searching by words until it answers");
  }

  async function run(): Promise<void> {
    for (let failures = 0; !stopping.signal.aborted; ) {
      const woken = new Promise<void>((resolve) => {
        wakeUp = resolve;
      });
      try {
        await drain();
        failures = 0;
        await woken;
      } catch (error) {
        noteFailure(error);
        await sleepUntil(clock, clock.now() + Math.min(SECOND * 2 ** failures++, LONGEST_PAUSE), stopping.signal);
      }
    }
  }

  const stopListening = store.events.listen(({ type }) => type === "memory.updated" && wakeUp());
  const running = run();
  return {
    async embedQuery(query: string): Promise<number[] | undefined> {
      if (!dimensions) return undefined;
      try {
        return (await embed([query], TIMEOUT.query)).find((vector) => vector.some(Boolean));
      } catch (error) {
        if (!isRefusedInput(error)) noteFailure(error);
        wakeUp();
        return undefined;
      }
    },
    setLeading(isNow: boolean): void {
      if (isNow && !isLeading) wakeUp();
      isLeading = isNow;
    },
    async stop(): Promise<void> {
      stopListening();
      stopping.abort();
      wakeUp();
      await running;
    },
  };
}
