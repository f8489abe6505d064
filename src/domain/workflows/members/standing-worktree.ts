import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { Refusal } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import { realPath } from "../../../core/paths.ts";
import { clipMiddle } from "../../../core/text.ts";
import { copyFiles, filesToCopy } from "../../../workspace/checkouts/copies.ts";
import { addLinkedWorktree, discardLinkedWorktree } from "../../../workspace/checkouts/linked-worktrees.ts";
import { sharedPlace } from "../../../workspace/commands/place.ts";
import { Repository } from "../../../workspace/git/repository.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { runOwnerCommand } from "../../tasks/commands/team-commands.ts";
import { workingRepository } from "../../tasks/graphs/graph-repository.ts";
import { branchFor, worktreeFor } from "../../tasks/graphs/worktree-names.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import { workspaceChange } from "../../teams/workspace.ts";

/** Makes a worktree for a new member to keep, and runs `enrol` with its folder. It is taken away if that fails. */
export async function withStandingWorktree<T>(
  steps: StepwiseContext,
  label: string,
  workspace: string | null | undefined,
  createMember: (folder: string) => Promise<T>,
): Promise<T> {
  const { team, settings, services } = steps;
  const { repository, prefix, head } = await workingRepository(
    steps,
    workspaceChange(settings, workspace) ?? undefined,
  );
  const branch = await branchFor(repository, `${team.name} ${label}`, newId("wt"));
  const path = realPath(worktreeFor(settings, branch));
  const folder = resolve(path, prefix);
  try {
    await addLinkedWorktree(repository, path, branch, head);
    await copyFiles(repository, await filesToCopy(repository, prefix, commandSettingsOf(team).copy), path);
    await mkdir(folder, { recursive: true });
    const { failure, output } = await runOwnerCommand(
      steps,
      "setup",
      team.setup_command,
      sharedPlace(settings, folder),
    );
    if (failure) throw new Refusal("conflict", `${failure}\n${clipMiddle(output, 4000)}`);
    return await createMember(folder);
  } catch (error) {
    await discardLinkedWorktree(repository, path);
    // The caller may have left, which must not stop this.
    await new Repository(services, repository.folders).deleteBranch(branch, head);
    throw error;
  }
}
