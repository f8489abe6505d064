import type { IncomingMessage } from "node:http";
import { messageOf, Refusal } from "../../core/errors.ts";
import { type Limits, pastLimit } from "../../core/limits.ts";

/** What is past the limit is thrown away, not cut off, so that a client which is still sending gets to read the refusal. */
export async function jsonBody(incoming: IncomingMessage, limits: Limits): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > limits.request) break;
    chunks.push(chunk);
  }
  incoming.resume();
  if (size > limits.request) throw pastLimit(limits, "request", "The request body");
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks)).trim() || "{}");
  } catch (error) {
    throw new Refusal("invalid", `The body is not valid JSON: ${messageOf(error)}.`);
  }
}
