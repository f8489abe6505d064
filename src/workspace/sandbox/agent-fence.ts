import { existsSync } from "node:fs";
import { realPath } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import { type Variables, withVariables } from "../commands/environment.ts";
import type { Place } from "../commands/place.ts";
import type { Argv } from "../processes/tether.ts";
import type { Confinement } from "./confinement.ts";
import { gitFoldersIn, hostCodePaths, secretPaths, userHome } from "./protected-paths.ts";
import { sandboxed } from "./sandbox.ts";

/**
 * For a whole agent that has no sandbox of its own. It needs the network, its login and its own files, wherever in the user's
 * home those are. So this keeps it only from the host's state and code, other credentials, the user's `.git`, other
 * worktrees, and a workspace that it may not edit.
 */
export async function fenced(
  settings: Settings,
  argv: Argv,
  variables: Variables,
  place: Place & { temporary: string; hidden: string[] },
) {
  const { cwd, root, borrows, ownsGit, isReadOnly, temporary } = place;
  const home = realPath(userHome(settings.env));
  const TMPDIR = process.platform === "linux" ? "/tmp" : temporary;
  const launch = withVariables(argv, { ...variables, TMPDIR }, settings.env);
  const readOnly = [
    ...[...hostCodePaths(settings), realPath(settings.worktrees), ...borrows],
    ...(isReadOnly ? [root] : ownsGit ? [] : await gitFoldersIn(root)),
  ];
  const confinement: Confinement = {
    cwd,
    writable: isReadOnly ? [home] : [home, root],
    readOnly: readOnly.filter(existsSync),
    hidden: [...secretPaths(settings, { keepLogins: true }), ...place.hidden],
    mentions: [root, ...borrows, ...Object.values(variables)],
    temporary,
    network: "all",
  };
  return { argv: await sandboxed(launch.argv, confinement, settings.env, { isStrict: true }), env: launch.env };
}
