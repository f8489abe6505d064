import { lookup } from "node:dns/promises";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { Agent, fetch, ProxyAgent } from "undici";
import { SECOND, withTimeout } from "../../core/clock.ts";
import { codeOf, messageOf, Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { proxyFor } from "../../core/outbound.ts";
import { version } from "../../core/package.ts";
import { clip, quote } from "../../core/text.ts";
import { allowsHost } from "./network-list.ts";

const MOST = { bytes: 5_000_000, redirects: 5, time: 30 * SECOND };

/** This machine, its networks, and the addresses at which clouds hand out credentials. IPv4 in IPv6's spelling is covered too. */
const PRIVATE = new BlockList();
for (const range of [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...[
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
    "::/96",
    "64:ff9b::/96",
    "2002::/16",
    "fc00::/7",
    "fe80::/9",
    "ff00::/8",
  ],
]) {
  const [address = "", bits] = range.split("/");
  PRIVATE.addSubnet(address, Number(bits), isIP(address) === 4 ? "ipv4" : "ipv6");
}

export const isPrivateAddress = (address: string) => PRIVATE.check(address, isIP(address) === 4 ? "ipv4" : "ipv6");

const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$/g, "");
const portOf = (url: URL) => Number(url.port) || (url.protocol === "https:" ? 443 : 80);

export const isListed = (list: readonly string[], url: URL) => allowsHost(list, hostOf(url), portOf(url));

function checkAddress(list: readonly string[], url: URL, address: string): void {
  if (!isPrivateAddress(address) || allowsHost(list, address, portOf(url))) return;
  throw new Refusal(
    "forbidden",
    `${url.host} is a private address, which the team's network list does not name. To reach a process of your own, use a command.`,
  );
}

/** A web address that may be asked for. One that is plainly private is refused here, so that nobody is asked to approve it. */
export function pageUrl(list: readonly string[], written: string, base?: URL): URL {
  const url = URL.canParse(written, base?.href) ? new URL(written, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Refusal("invalid", `${quote(clip(written, 200))} is not an http or https URL without a login.`);
  url.hash = "";
  const host = hostOf(url);
  const address = /(^|\.)localhost\.?$/.test(host) ? "127.0.0.1" : host;
  if (isIP(address)) checkAddress(list, url, address);
  return url;
}

/** The addresses that were checked are the ones that are dialled, so a name cannot change its answer in between. */
async function dispatcherFor(list: readonly string[], url: URL, env: Environment) {
  const uri = proxyFor(url, env);
  // Behind a proxy, outside names often do not resolve here.
  const addresses = await lookup(hostOf(url), { all: true }).catch((error) => (uri ? [] : Promise.reject(error)));
  for (const { address } of addresses) checkAddress(list, url, address);
  const checked: LookupFunction = (_name, { all }, answer) =>
    all ? answer(null, addresses) : answer(null, addresses[0]?.address ?? "", addresses[0]?.family);
  return uri ? new ProxyAgent(uri) : new Agent({ connect: { lookup: checked } });
}

export interface WebPage {
  url: string;
  status: number;
  contentType: string;
  body: Buffer;
}

async function request(
  list: readonly string[],
  url: URL,
  env: Environment,
  signal: AbortSignal,
): Promise<WebPage & { location: string | null }> {
  const dispatcher = await dispatcherFor(list, url, env);
  try {
    const headers = { accept: "text/markdown, text/html, text/*, */*;q=0.5", "user-agent": `troupe/${version}` };
    const response = await fetch(url, { dispatcher, signal, headers, redirect: "manual" });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MOST.bytes)
        throw new Refusal("too-large", `${url.href} is past the limit of ${MOST.bytes.toLocaleString("en")} bytes.`);
      chunks.push(chunk);
    }
    const { status } = response;
    const location = status >= 300 && status < 400 ? response.headers.get("location") : null;
    return {
      url: url.href,
      status,
      location,
      contentType: response.headers.get("content-type") ?? "",
      body: Buffer.concat(chunks),
    };
  } finally {
    await dispatcher.destroy();
  }
}

/** Gets a page that the caller may have. A redirect is followed within that site, or to one that is on the list. */
export async function getPage(
  list: readonly string[],
  first: URL,
  env: Environment,
  cancel: AbortSignal,
): Promise<WebPage> {
  const signal = withTimeout(cancel, MOST.time);
  for (let url = first, redirects = 0; redirects <= MOST.redirects; redirects++) {
    const { location, ...page } = await request(list, url, env, signal).catch((error) => {
      cancel.throwIfAborted();
      if (error instanceof Refusal) throw error;
      throw new Refusal(
        "conflict",
        `${url.href} could not be fetched: ${codeOf(error.cause) ?? messageOf(error.cause ?? error)}.`,
      ).because(error);
    });
    if (location === null) return page;
    url = pageUrl(list, location, url);
    if (url.origin !== first.origin && !isListed(list, url))
      throw new Refusal(
        "forbidden",
        `It redirects to ${clip(url.href, 500)}, which is not on the team's network list. Fetching that asks the operator.`,
      );
  }
  throw new Refusal("conflict", `${first.href} redirects more than ${MOST.redirects} times.`);
}
