import type { IncomingMessage, ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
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
    throw new Refusal("invalid", `The body is not valid JSON: ${messageOf(error)}.`).because(error);
  }
}

/** Straight to the socket. On Node, making a Response costs more than most operations do. */
export function answerWith(outgoing: ServerResponse, value: unknown): Response {
  outgoing.setHeader("Content-Type", "application/json").end(JSON.stringify({ ok: true, value }));
  return RESPONSE_ALREADY_SENT;
}

/** Aborted if the caller leaves before it has its answer. */
export function untilGone(outgoing: ServerResponse): AbortSignal {
  const gone = new AbortController();
  if (outgoing.destroyed) gone.abort();
  outgoing.once("close", () => outgoing.writableEnded || gone.abort());
  return gone.signal;
}
