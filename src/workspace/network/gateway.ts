import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { resolveParentProxy } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { createResolvedAddressGuard } from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";
import type { Environment } from "../../core/home.ts";
import { allowsHost, localPorts } from "./network-list.ts";

/** The only way out for one sandboxed command: an HTTP proxy that obeys a network list, and the list's local ports. */
export interface Gateway {
  /** Where the command finds the proxy, on its own loopback. */
  proxyPort: number;
  /** The ports that have a socket of their name in the gateway's folder. */
  ports: number[];
  /** The hosts that the command asked for in vain. */
  refused: Set<string>;
  close(): void;
}

/** It is above the range that Linux hands out, and no common server's default. */
const PROXY_PORT = 61_080;
const MOST_REFUSALS = 20;

/** A list can name a host whose address is this machine's. The library's guard refuses to dial that. */
function filteringProxy(list: readonly string[], env: Environment, refused: Set<string>): Server {
  const variable = (name: string) => env[name] || env[name.toLowerCase()] || "";
  const http = variable("HTTP_PROXY");
  return createHttpProxyServer({
    parentProxy: resolveParentProxy({ http, https: variable("HTTPS_PROXY") || http, noProxy: variable("NO_PROXY") }),
    lookupFor: createResolvedAddressGuard().lookupFor,
    filter(port, host) {
      if (allowsHost(list, host, port)) return true;
      if (refused.size < MOST_REFUSALS) refused.add(host.slice(0, 253));
      return false;
    },
  });
}

const forwarderTo = (port: number) =>
  createServer({ allowHalfOpen: true }, (inside) => {
    const outside = connect({ host: "localhost", port, allowHalfOpen: true });
    inside.on("close", () => outside.destroySoon());
    outside.on("error", () => inside.destroy());
    inside.pipe(outside).pipe(inside);
  });

/** With a `folder` for its sockets, it serves a command that has a loopback of its own. */
export async function openGateway(list: readonly string[], env: Environment, folder?: string): Promise<Gateway> {
  const refused = new Set<string>();
  const proxy = filteringProxy(list, env, refused);
  const servers = new Map([[PROXY_PORT, proxy]]);
  const connections = new Set<Socket>();
  if (folder) for (const port of localPorts(list)) servers.set(port, forwarderTo(port));

  for (const [port, server] of servers) {
    server.on("connection", (socket: Socket) => {
      connections.add(socket);
      socket.on("error", () => socket.destroy()).on("close", () => connections.delete(socket));
    });
    await once(
      server.listen(folder ? { path: join(folder, String(port)) } : { host: "127.0.0.1", port: 0 }),
      "listening",
    );
  }
  return {
    proxyPort: folder ? PROXY_PORT : (proxy.address() as AddressInfo).port,
    ports: [...servers.keys()],
    refused,
    close() {
      for (const server of servers.values()) server.close();
      for (const socket of connections) socket.destroy();
    },
  };
}
