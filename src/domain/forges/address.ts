import { join } from "node:path";
import { SECOND } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { outboundFetch } from "../../core/outbound.ts";
import type { ForgeKind } from "../../core/vocabulary.ts";
import type { ForgeAddress, ForgeSettings } from "../../store/tables/forges.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { Machine } from "../../workspace/machine.ts";
import { isHostedByGitHub } from "./api/github.ts";

/** The forge's home page and OWNER/NAME, from a remote in any of git's spellings. A password in it is dropped. */
export function parseRemote(remote: string): Omit<ForgeAddress, "kind"> | undefined {
  const spelled = remote.includes("://") ? remote : remote.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(spelled)) return undefined;
  const { protocol, origin, hostname, pathname } = new URL(spelled);
  const [, above, repository] = /^(.*)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(pathname) ?? [];
  if (!repository || !hostname) return undefined;
  const home = /^https?:$/.test(protocol) ? origin : `https://${hostname.toLowerCase()}`;
  return { url: homePageOf(home + above), repository };
}

/** People also give the API's address, or GitHub's other names. */
export const homePageOf = (url: string) =>
  url
    .replace(/(\/api\/v[13])?\/*$/, "")
    .replace(/^https?:\/\/(?:(?:api|www|ssh)\.)?(github\.com|[\w-]+\.ghe\.com)$/i, "https://$1");

/** It asks with no token, since it does not know yet whose server this is. */
async function kindAt({ settings }: Machine, url: string): Promise<ForgeKind> {
  if (isHostedByGitHub(url)) return "github";
  const ask = (path: string) =>
    outboundFetch(settings.env)(url + path, { redirect: "manual", signal: AbortSignal.timeout(10 * SECOND) }).then(
      async (response) => (await response.text()).startsWith("{") && response.status !== 404,
      () =>
        Promise.reject(
          new Refusal("unavailable", `${url} cannot be reached. If the forge is somewhere else, give its url.`),
        ),
    );
  if (await ask("/api/v3/meta")) return "github";
  if (await ask("/api/v1/version")) return "gitea";
  throw new Refusal("invalid", `${url} looks like neither GitHub nor Gitea. If it is one, give its kind.`);
}

/** Whatever the settings leave out comes from the `origin` remote. */
export async function findAddress(
  { git, folders, machine }: Repository,
  settings: ForgeSettings,
): Promise<ForgeAddress> {
  // Read from this file alone, since one that it includes could be a member's.
  const remote = await git.ask(["config", "--file", join(folders.commonDir, "config"), "remote.origin.url"]);
  const origin = parseRemote(remote ?? "");
  const url = settings.url ? homePageOf(settings.url) : origin?.url;
  const repository = settings.repository ?? origin?.repository;
  if (!url || !repository)
    throw new Refusal(
      "invalid",
      `${remote ? "The origin remote is on no forge" : "The repository has no origin remote"}. Give the forge's url, and the repository as OWNER/NAME.`,
    );
  return { kind: settings.kind ?? (await kindAt(machine, url)), url, repository };
}

export const repositoryUrl = ({ url, repository }: ForgeAddress) => `${url}/${repository}`;
