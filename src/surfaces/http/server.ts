import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setImmediate, setTimeout } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { codeOf, Refusal } from "../../core/errors.ts";

type Handler = { fetch(request: Request, connection: object): Response | Promise<Response> };

const LAST_ANSWERS_MS = 500;

const WILDCARDS: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Takes the port at once, and answers 503 until it is given something to serve. */
export async function listen(hostname: string, port: number) {
  let handler: Handler = { fetch: () => new Response("Starting.", { status: 503 }) };
  const answering = new Set<Promise<Response>>();
  async function answer(request: Request, connection: object) {
    const response = Promise.resolve(handler.fetch(request, connection));
    answering.add(response);
    return response.finally(() => answering.delete(response));
  }
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, hostname), "listening");
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE")
      throw new Refusal("conflict", `Port ${port} is already in use. Choose another with --port.`).because(error);
    throw new Refusal("invalid", `Cannot listen on ${hostname}, port ${port} (${codeOf(error)}).`).because(error);
  }

  const address = WILDCARDS[hostname] ?? hostname;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`,
    serve(app: Handler) {
      handler = app;
    },
    async close() {
      const closed = once(server.close(), "close");
      // A write that is under way gets to give its answer. Streams and waits are cut.
      await Promise.race([Promise.allSettled(answering), setTimeout(LAST_ANSWERS_MS, undefined, { ref: false })]);
      await setImmediate();
      server.closeAllConnections();
      await Promise.allSettled([closed, ...answering]);
    },
  };
}
