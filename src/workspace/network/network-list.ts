import { isIPv4 } from "node:net";
import { domainToASCII } from "node:url";

// A team's `network` setting: the hosts that its commands may reach.

export const PACKAGES = "packages";

/** The public registries behind the preset. */
const REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org"],
  ...["pypi.org", "files.pythonhosted.org"],
  ...["crates.io", "index.crates.io", "static.crates.io"],
  ...["proxy.golang.org", "sum.golang.org"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
  ...["services.gradle.org", "rubygems.org", "index.rubygems.org"],
];

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[?::1\]?)$/;

function split(entry: string): { host: string; port: number | undefined } {
  const [, host = entry, port] = /^(.+):(\d+)$/.exec(entry) ?? [];
  return { host, port: port === undefined ? undefined : Number(port) };
}

/** An entry in its one stored spelling, or undefined if it is not valid. A URL with no path stands for its host. */
export function normaliseEntry(written: string): string | undefined {
  const { host, port } = split(written.toLowerCase().replace(/^https?:\/\/|\/$/g, ""));
  const suffix = port === undefined ? "" : `:${port}`;
  if (port !== undefined && (port < 1 || port > 65_535)) return undefined;
  if (host === PACKAGES) return suffix ? undefined : PACKAGES;
  if (LOOPBACK.test(host)) return suffix ? `localhost${suffix}` : undefined;
  const wildcard = host.startsWith("*.") ? "*." : "";
  const rest = host.slice(wildcard.length).replace(/\.$/, "");
  const domain = /^[\p{L}\p{N}._-]+$/u.test(rest) ? domainToASCII(rest) : "";
  if (!/^[\w-]+(\.[\w-]+)+$/.test(domain)) return undefined;
  // Any other name for this machine would open all of its ports.
  if (/^(127|0)\.[\d.]+$|\.localhost$/.test(domain) || (wildcard && isIPv4(domain))) return undefined;
  return wildcard + domain + suffix;
}

/** The ports of this machine that the list opens. */
export const localPorts = (list: readonly string[]) =>
  list.map(split).flatMap(({ host, port }) => (host === "localhost" && port ? [port] : []));

export function allowsHost(list: readonly string[], requested: string, port: number): boolean {
  const host = requested.toLowerCase().replace(/\.$/, "").replace(LOOPBACK, "localhost");
  if (!/^[\w.-]+$/.test(host)) return false;
  return list
    .flatMap((entry) => (entry === PACKAGES ? REGISTRIES : entry))
    .map(split)
    .some(
      (allowed) =>
        (allowed.port ?? port) === port &&
        (allowed.host.startsWith("*.") ? host.endsWith(allowed.host.slice(1)) : host === allowed.host),
    );
}
