import type { Readable, Writable } from "node:stream";
import { jsonLines } from "./cli-process.ts";

interface Envelope {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

export class RpcError extends Error {}

/** Codex's app server speaks JSON-RPC without the `jsonrpc` field, one message a line, which rules out the libraries. */
export function connectRpc<Incoming>(
  { stdin, stdout }: { stdin: Writable; stdout: Readable },
  /** For a request, returns the result, or undefined if the method is not known. */
  receive: (message: Incoming) => Promise<object> | undefined,
) {
  const waiting = new Map<Envelope["id"], (answer: Envelope) => void>();
  const send = (envelope: Envelope) => void stdin.write(`${JSON.stringify(envelope)}\n`);

  async function listen(): Promise<never> {
    for await (const envelope of jsonLines<Envelope>(stdout)) {
      const { id, method } = envelope;
      if (!method) waiting.get(id)?.(envelope);
      const handled = method ? receive(envelope as Incoming) : undefined;
      if (!method || id === undefined) continue;
      const unsupported = { id, error: { code: -32601, message: `${method} is not supported here.` } };
      if (handled)
        handled.then(
          (result) => send({ id, result }),
          () => send(unsupported),
        );
      else send(unsupported);
    }
    throw new RpcError("");
  }
  const closed = listen();
  closed.catch(() => {});

  return {
    /** Rejects when the process has gone. */
    closed,
    notify: (method: string) => send({ method }),
    async request<Result>(method: string, params: object): Promise<Result> {
      const id = waiting.size;
      const answer = new Promise<Envelope>((resolve) => waiting.set(id, resolve));
      send({ id, method, params });
      const { result, error } = await Promise.race([answer, closed]);
      if (error) throw new RpcError(error.message);
      return result as Result;
    },
  };
}
