import { pick, scrubbed } from "../../core/environment.ts";
import type { Environment } from "../../core/home.ts";
import { shellWord } from "../../core/shell-words.ts";
import { systemPath } from "../processes/programs.ts";
import type { Argv } from "../processes/tether.ts";

/** A team's `env` setting. Null stands for the host's own value. */
export type TeamVariables = Record<string, string | null>;

export type Variables = Record<string, string>;

export const teamVariables = (team: TeamVariables, host: Environment): Variables =>
  pick(Object.fromEntries(Object.entries(team).map(([name, value]) => [name, value ?? host[name]])), /./);

/** The values that must not be stored: those passed from the host, and a proxy's address if it holds a password. */
export const secretValues = (team: TeamVariables, host: Environment): Variables => ({
  ...Object.fromEntries(Object.entries(pick(host, /^(HTTPS?|ALL)_PROXY$/i)).filter(([, url]) => url.includes("@"))),
  ...teamVariables(Object.fromEntries(Object.entries(team).filter(([, value]) => value === null)), host),
});

const CARRIER = "TROUPE_VARIABLES";

/**
 * Variables such as NODE_OPTIONS and LD_PRELOAD load code, which a member may have written. So they must not reach the
 * tether and the sandbox's own programs, which run outside it. Nor may they be arguments, which `ps` shows to everybody.
 * They travel in one inert variable, and a shell sets them just before it starts the program.
 */
export function withVariables(argv: Argv, variables: Variables, host: Environment): { argv: Argv; env: Variables } {
  if (process.platform === "win32") return { argv, env: variables };
  const exports = Object.entries(variables)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellWord(value)}`);
  return {
    argv: ["/bin/sh", "-c", `eval "$${CARRIER}"; unset ${CARRIER}; exec "$@"`, "sh", ...argv],
    env: { ...pick(scrubbed(host), /^(HOME|TMPDIR)$/), PATH: systemPath(host), [CARRIER]: exports.join("\n") },
  };
}
