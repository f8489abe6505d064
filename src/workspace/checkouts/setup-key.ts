import { lstat } from "node:fs/promises";
import { basename, join } from "node:path";
import ignore from "ignore";
import { digest } from "../../core/id.ts";
import type { Variables } from "../commands/environment.ts";
import { GITLINK } from "../git/changes.ts";
import type { Repository } from "../git/repository.ts";
import { filesToCopy } from "./copies.ts";

/** What decides the result of a setup, apart from the files in the repository. */
export interface SetupRecipe {
  command: string | null;
  /** Patterns, as in a `.gitignore`, for the tracked files that it reads. */
  inputs: readonly string[];
  prefix: string;
  copy: readonly string[];
  variables: Variables;
}

/** The entries of a commit that setup reads. Undefined if that cannot be told. */
async function inputsIn({ git }: Repository, commit: string, patterns: readonly string[]) {
  if (patterns.length === 0) return undefined;
  const entries = await git.list(["ls-tree", "-r", "-z", commit]);
  const pathOf = (entry: string) => entry.slice(entry.indexOf("\t") + 1);
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  const inputs = entries.filter((entry) => matcher.ignores(pathOf(entry)));
  // Patterns that match nothing are a mistake, and what setup does inside a submodule does not show from outside.
  if (inputs.length === 0 || entries.some((entry) => entry.startsWith(GITLINK))) return undefined;
  // The rules for ignoring decide which of setup's files a checkout keeps.
  return [...inputs, ...entries.filter((entry) => basename(pathOf(entry)) === ".gitignore")];
}

/** A digest that is the same for two commits if setup makes the same files in both. Undefined if that cannot be told. */
export async function setupKey(repository: Repository, commit: string, recipe: SetupRecipe) {
  const inputs = recipe.command ? await inputsIn(repository, commit, recipe.inputs) : [];
  if (!inputs) return undefined;
  const copies: unknown[] = [];
  for (const path of await filesToCopy(repository, recipe.prefix, recipe.copy)) {
    const { size, ctimeMs } = await lstat(join(repository.folders.root, path));
    copies.push([path, size, ctimeMs]);
  }
  const machine = [process.platform, process.arch, process.version, repository.machine.settings.env.PATH];
  return digest(JSON.stringify([recipe, inputs, copies, machine]));
}
