import { tmpdir } from "node:os";
import { SECOND } from "../../core/clock.ts";
import { pick, scrubbed } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { unpack } from "../../store/columns.ts";
import type { ForgeAddress } from "../../store/tables/forges.ts";
import { runInGroup } from "../../workspace/processes/group.ts";
import { systemPath, systemProgram } from "../../workspace/processes/programs.ts";
import type { TeamContext } from "../kernel/context.ts";
import { isHostedByGitHub } from "./api/github.ts";

/** The variables that each forge's own tools read. A token for github.com is never offered to another server. */
const usualVariables = ({ kind, url }: ForgeAddress) =>
  kind === "gitea" ? ["GITEA_TOKEN"] : isHostedByGitHub(url) ? ["GH_TOKEN", "GITHUB_TOKEN"] : ["GH_ENTERPRISE_TOKEN"];

async function tokenOfGh({ env }: Settings, url: string): Promise<string | undefined> {
  const gh = systemProgram("gh", env);
  if (!gh) return undefined;
  const { failed, stdout } = await runInGroup([gh, "auth", "token", "--hostname", new URL(url).host], {
    cwd: tmpdir(),
    env: {
      ...scrubbed(env),
      ...pick(env, /^(GH_CONFIG_DIR|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/),
      PATH: systemPath(env),
    },
    limit: 10_000,
    signal: AbortSignal.timeout(30 * SECOND),
  });
  return failed ? undefined : stdout.toString();
}

/** It is read afresh for each poll, and kept nowhere. */
export async function readToken(
  { settings, team }: TeamContext,
  address: ForgeAddress,
  named: string | undefined,
): Promise<string> {
  const names = named ? [named] : usualVariables(address);
  const name = names.find((each) => settings.env[each]?.trim());
  if (name && unpack(team.env)[name] === null)
    throw new Refusal(
      "conflict",
      `The team passes ${name} on to its members, who must not have the forge's token. Keep the token in another variable.`,
    );
  const asksGh = !named && address.kind === "github";
  const token = (name ? settings.env[name] : asksGh ? await tokenOfGh(settings, address.url) : undefined)?.trim();
  if (token && /^[!-~]+$/.test(token)) return token;
  throw new Refusal(
    "invalid",
    token
      ? `${name ?? "gh auth token"} does not give a token: it has spaces or other odd characters in it.`
      : `The host has no token for ${address.url}. ${asksGh ? "Run gh auth login, or set" : "Set"} ${names.join(" or ")} and start the host again.`,
  );
}
