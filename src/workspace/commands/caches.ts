import { existsSync } from "node:fs";
import { mkdir, realpath, symlink } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { userHome } from "../sandbox/protected-paths.ts";

// The user's home folder is read-only in the sandbox, so each team has caches of its own, which last.

/** Each folder of a team's cache, with the variables that name it. */
const CACHES: Record<string, string[]> = {
  npm: ["npm_config_cache"],
  pnpm: ["pnpm_config_store_dir"],
  // Where pnpm keeps the version of itself that a project pins.
  "pnpm-home": ["PNPM_HOME"],
  yarn: ["YARN_GLOBAL_FOLDER"],
  pip: ["PIP_CACHE_DIR"],
  uv: ["UV_CACHE_DIR"],
  cargo: ["CARGO_HOME"],
  go: ["GOPATH"],
  "go-build": ["GOCACHE"],
  maven: ["MAVEN_USER_HOME"],
  gradle: ["GRADLE_USER_HOME"],
  corepack: ["COREPACK_HOME"],
  "node-gyp": ["npm_package_config_node_gyp_devdir"],
  other: ["XDG_CACHE_HOME"],
  state: ["XDG_STATE_HOME"],
};

/** Cargo and Gradle keep their settings beside their caches, and the user's mirrors must go on applying. */
async function linkUserSettings({ env }: Settings, root: string): Promise<void> {
  const homes = {
    cargo: [env.CARGO_HOME ?? join(userHome(env), ".cargo"), "config.toml", "config"],
    gradle: [env.GRADLE_USER_HOME ?? join(userHome(env), ".gradle"), "gradle.properties", "init.gradle", "init.d"],
  };
  for (const [tool, [home = "", ...names]] of Object.entries(homes)) {
    for (const name of names.filter((file) => existsSync(join(home, file))))
      await symlink(join(home, name), join(root, tool, name)).catch((error) => {
        if (codeOf(error) !== "EEXIST") throw error;
      });
  }
}

export const cachesOf = ({ worktrees }: Settings, teamId: string) => join(worktrees, ".caches", teamId);

export interface Caches {
  /** Each is writable by itself, so that no command can swap one for a link. */
  folders: string[];
  variables: Record<string, string>;
  maven: string;
}

export async function teamCaches(settings: Settings, teamId: string, { usesPnpm = false } = {}): Promise<Caches> {
  const place = cachesOf(settings, teamId);
  for (const name of Object.keys(CACHES)) await mkdir(join(place, name), { recursive: true });
  const root = await realpath(place);
  await linkUserSettings(settings, root);
  const variables = Object.entries(CACHES).flatMap(([name, all]) => all.map((it) => [it, join(root, name)]));
  return {
    folders: Object.keys(CACHES).map((name) => join(root, name)),
    // Before version 11 pnpm reads only this spelling, which npm warns of.
    variables: { ...Object.fromEntries(variables), ...(usesPnpm && { npm_config_store_dir: join(root, "pnpm") }) },
    maven: join(root, "maven"),
  };
}
