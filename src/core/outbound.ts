import { BlockList, isIP } from "node:net";

import type { Agent, Dispatcher, RequestInit as UndiciInit } from "undici";
import type { Environment } from "./home.ts";

// Every call that the host makes to another machine is routed here, so that all honour the same proxy settings.

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

function isInRange(entry: string, hostname: string): boolean {
  const [[network = "", bits], address] = [entry.split("/"), hostname.replace(/[[\]]/g, "")];
  const version = isIP(network);
  const most = version === 4 ? 32 : 128;
  if (version === 0 || version !== isIP(address) || !(Number(bits ?? most) <= most)) return false;
  const [range, family] = [new BlockList(), version === 4 ? "ipv4" : "ipv6"] as const;
  range.addSubnet(network, Number(bits ?? most), family);
  return range.check(address, family);
}

/** An entry of NO_PROXY is a range of addresses, or a name with or without a port. A name covers those below it, as in curl. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const [, name = "", only] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
  const isPort = !only || only === (port || (protocol === "https:" ? "443" : "80"));
  return (
    entry === "*" || isInRange(entry, hostname) || (isPort && (hostname === name || hostname.endsWith(`.${name}`)))
  );
}

/** The proxy through which a URL is reached, if any. This machine is always reached directly. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const setting = (name: string) => (env[name.toLowerCase()] || env[name])?.trim();
  const proxy = setting(url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  const exceptions = setting("NO_PROXY")?.match(/[^\s,]+/g) ?? [];
  if (!proxy || LOOPBACK.test(url.hostname) || exceptions.some((entry) => covers(entry, url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

const dispatchers = new Map<string, Dispatcher>();

/**
 * A `fetch` that waits for as long as its caller's signal allows. Node's own gives up after 300 seconds, which a local model
 * can spend reading a long prompt.
 */
export const outboundFetch =
  (env: Environment, limits: Pick<Agent.Options, "maxResponseSize" | "pipelining"> = {}): typeof fetch =>
  async (target, init) => {
    const undici = await import("undici");
    const url = new URL(String(target));
    const uri = proxyFor(url, env);
    const options = { headersTimeout: 0, bodyTimeout: 0, ...limits };
    const key = JSON.stringify([uri, limits]);
    const dispatcher =
      dispatchers.get(key) ?? (uri ? new undici.ProxyAgent({ uri, ...options }) : new undici.Agent(options));
    dispatchers.set(key, dispatcher);
    return (await undici.fetch(url, { ...(init as UndiciInit), dispatcher })) as unknown as Response;
  };
