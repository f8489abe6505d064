import { resolve } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { clipMiddle } from "../../core/text.ts";
import { gitIn } from "../../workspace/git/git.ts";
import type { Steps } from "../operation.ts";
import { workspaceChange, workspaceFolder } from "../roster/workspace.ts";
import { runOwnerCommand } from "./verifying.ts";
import { addWorktree, branchFor, discardWorktree, repositoryAt, worktreeFor } from "./worktrees.ts";

/** Makes a worktree for a new member to keep, and runs `enrol` with its folder. It is taken away if that fails. */
export async function withStandingWorktree<T>(
  steps: Steps,
  label: string,
  workspace: string | null | undefined,
  enrol: (folder: string) => Promise<T>,
): Promise<T> {
  const { team, settings, services, signal } = steps;
  const git = gitIn(workspaceChange(settings, workspace) ?? workspaceFolder(steps).root, settings.env);
  const { head, prefix } = await repositoryAt(git);
  const branch = branchFor(`${team.name} ${label}`, newId("wt"));
  const path = worktreeFor(settings, branch);
  await addWorktree(git, path, head, branch);
  try {
    const { failure, output } = await runOwnerCommand(
      services,
      "setup",
      team.setup_command,
      resolve(path, prefix),
      signal,
    );
    if (failure) throw new Refusal("conflict", `${failure}\n${clipMiddle(output, 4000)}`);
    return await enrol(resolve(path, prefix));
  } catch (error) {
    await discardWorktree(git, path);
    await git.ask(["update-ref", "-d", `refs/heads/${branch}`, head]);
    throw error;
  }
}
