import { once } from "node:events";
import { parentPort, Worker, workerData } from "node:worker_threads";
import type { ErrorCode } from "./errors.ts";
import { Refusal } from "./errors.ts";
import { builtFile } from "./package.ts";

type Answer<Result> = { result: Result } | { refusal: { code: ErrorCode; message: string } };

/** Runs long, synchronous work off the event loop. `file` is a built module that calls `answerParent`. */
export async function inThread<Result>(file: string, workerData: unknown, signal?: AbortSignal): Promise<Result> {
  const worker = new Worker(builtFile(file), { workerData });
  try {
    const [answer] = (await once(worker, "message", { signal })) as [Answer<Result>];
    if ("refusal" in answer) throw new Refusal(answer.refusal.code, answer.refusal.message);
    return answer.result;
  } finally {
    await worker.terminate();
  }
}

/** In a thread that `inThread` started: gives it the work's result, or its refusal. */
export function answerParent<Input>(work: (input: Input) => unknown): void {
  try {
    parentPort?.postMessage({ result: work(workerData) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    parentPort?.postMessage({ refusal: error.toJSON() });
  }
}
