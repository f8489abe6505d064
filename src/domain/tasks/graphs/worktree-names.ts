import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Settings } from "../../../core/settings.ts";
import { slugify } from "../../../core/text.ts";
import { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { layoutOf } from "../../../workspace/checkouts/layout.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { Services } from "../../kernel/context.ts";

// The names of the branches and folders that the host makes.

/** Git cannot have both a branch `troupe` and branches under `troupe/`. */
export async function branchFor(repository: Repository, name: string, id: string): Promise<string> {
  const separator = (await repository.findBranch("troupe")) ? "-" : "/";
  return `troupe${separator}${slugify(name, 40) || "work"}-${id.slice(-6)}`;
}

export const worktreeFor = ({ worktrees }: Settings, branch: string) =>
  join(worktrees, branch.replace(/^troupe\//, ""));

export const checkoutAt = (repository: Repository, path: string, branch: string | null = null) =>
  new Checkout(repository, layoutOf(path), branch);

/**
 * Where this host merges and checks. On PostgreSQL no other uses it: one that was frozen goes on with its git commands when it
 * wakes, and would spoil the merge of the host that took over.
 */
export const trialCheckout = ({ settings, store }: Services, repository: Repository, name: string) =>
  checkoutAt(repository, worktreeFor(settings, store.cluster ? `${name}--${store.hostId ?? "cli"}` : name));

/** The checkouts in which any host has merged into a graph's branch. */
export function trialsOf(
  settings: Settings,
  { branch }: { branch: string | null },
  repository: Repository,
): Checkout[] {
  const name = basename(worktreeFor(settings, branch ?? ""));
  return (existsSync(settings.worktrees) ? readdirSync(settings.worktrees) : [])
    .filter((entry) => entry === name || entry.startsWith(`${name}--host_`))
    .map((entry) => checkoutAt(repository, join(settings.worktrees, entry)));
}
