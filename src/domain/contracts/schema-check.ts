import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Refusal } from "../../core/errors.ts";
import { builtFile } from "../../core/package.ts";
import { Semaphore } from "../../core/semaphore.ts";

const ALLOWED_MS = 2000;
const threads = new Semaphore(2);

const TOO_COSTLY =
  "body_schema takes too long or too much memory to check. Look for a pattern that backtracks, such as (a+)+, or a $ref that loops.";

/** A schema is a program written by a model, so it runs in a thread that can be stopped. */
export const checkAgainstSchema = (schema: unknown, body: unknown) => threads.run(() => checkInThread(schema, body));

async function checkInThread(schema: unknown, body: unknown): Promise<void> {
  const worker = new Worker(builtFile("domain/contracts/schema-check.worker.js"), {
    resourceLimits: { maxOldGenerationSizeMb: 256 },
  });
  try {
    await once(worker, "message");
    worker.postMessage({ schema, body });
    const [problem] = await once(worker, "message", { signal: AbortSignal.timeout(ALLOWED_MS) }).catch(() => [
      TOO_COSTLY,
    ]);
    if (problem) throw new Refusal("invalid", problem);
  } finally {
    await worker.terminate();
  }
}
