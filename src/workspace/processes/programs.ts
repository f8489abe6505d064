import { delimiter, isAbsolute, sep } from "node:path";
import which from "which";
import type { Environment } from "../../core/home.ts";

/** The host's PATH without the relative entries, which would name programs in whatever folder a process starts in. */
export const hostPath = (env: Environment) => (env.PATH ?? "").split(delimiter).filter(isAbsolute);

/** The PATH of what runs outside the sandbox. A package that a member has installed could bring a `git` of its own. */
export const systemPath = (env: Environment) =>
  hostPath(env)
    .filter((folder) => !folder.split(sep).includes("node_modules"))
    .join(delimiter);

export const systemProgram = (name: string, env: Environment) =>
  which.sync(name, { path: systemPath(env), nothrow: true }) ?? undefined;
