import { existsSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import { Refusal } from "../../../core/errors.ts";
import { isWithin, realPath } from "../../../core/paths.ts";
import { plural, someOf } from "../../../core/text.ts";
import { uncommittedFiles, withPrivateGit } from "../../../workspace/checkouts/user-checkout.ts";
import { checkoutsAround, gitFoldersAt } from "../../../workspace/git/git-folders.ts";
import { findRepository, type Repository, repositoryAt } from "../../../workspace/git/repository.ts";
import type { Machine } from "../../../workspace/machine.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import type { Member } from "../../teams/members.ts";
import { workspaceFolder } from "../../teams/workspace.ts";
import type { Graph } from "./graphs.ts";
import { graphsOf, updateGraph } from "./graphs.ts";
import { branchFor } from "./worktree-names.ts";

// Where a graph's work happens.

export type GraphLocation = Pick<Graph, "workspace" | "prefix" | "branch">;

export const machineOf = ({ services, signal }: Pick<StepwiseContext, "services" | "signal">): Machine => ({
  ...services,
  signal,
});

/** The top of the repository. It is worked out from what was stored, so no `.git` that a member makes can change it. */
export const rootOf = ({ workspace, prefix }: Omit<GraphLocation, "branch">) =>
  resolve(workspace ?? "", prefix.replace(/[^/]+/g, ".."));

export const repositoryOf = (machine: Machine, site: GraphLocation) => repositoryAt(machine, rootOf(site));

/** Work in a folder that the repository does not hold could never be merged. */
async function checkIsVersioned(repository: Repository, prefix: string): Promise<void> {
  if (!prefix || (await repository.git.ask(["cat-file", "-t", `HEAD:${prefix.slice(0, -1)}`])) === "tree") return;
  const { root } = repository.folders;
  const rule = await withPrivateGit(repository, (git) =>
    git.ask(["check-ignore", "--no-index", "--", `./${prefix}`], { env: { GIT_LITERAL_PATHSPECS: "0" } }),
  );
  if (rule === undefined) return;
  throw new Refusal(
    "invalid",
    `The repository ${root} ignores the workspace, ${prefix}, so no work there could be merged. Stop ignoring it, or run git init in it and commit.`,
  );
}

/** The repository of a workspace in which files are to be changed. */
export async function workingRepository(steps: StepwiseContext, workspace = workspaceFolder(steps).root) {
  const { repository, prefix } = await findRepository(machineOf(steps), workspace);
  const head = await repository.head();
  await checkIsVersioned(repository, prefix);
  return { repository, workspace, prefix, head };
}

/** A graph that changes no file needs no repository. */
export async function locationFor(
  steps: StepwiseContext,
  { id, name }: Pick<Graph, "id" | "name">,
  nodes: { mutates?: boolean | undefined; check?: string | null | undefined }[],
): Promise<GraphLocation> {
  if (!nodes.some((node) => node.mutates))
    return {
      workspace: nodes.some((node) => node.check) ? workspaceFolder(steps).root : null,
      prefix: "",
      branch: null,
    };
  const { repository, workspace, prefix } = await workingRepository(steps);
  return { workspace, prefix, branch: await branchFor(repository, name, id) };
}

export async function uncommittedWarnings(repository: Repository): Promise<string[]> {
  const files = await uncommittedFiles(repository).catch((error) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
  const start = "The work starts from your last commit, so";
  if (!files) return [`${start} any uncommitted changes are left out.`];
  if (files.length === 0) return [];
  return [`${start} the uncommitted changes to ${plural(files.length, "file")} are left out: ${someOf(files, 5)}.`];
}

/** Makes a graph's branch at the workspace's last commit, unless an earlier try has. */
export async function createGraphBranch(steps: StepwiseContext, site: GraphLocation) {
  if (!site.branch) return { start: {}, warnings: [] };
  const repository = repositoryOf(machineOf(steps), site);
  const warnings = await uncommittedWarnings(repository);
  const existing = await repository.findBranch(site.branch);
  const base = existing ?? (await repository.head());
  if (!existing) await repository.setBranch(site.branch, base);
  return { start: { base, base_branch: await repository.currentBranch() }, warnings };
}

/** Once the user has moved their repository and set the workspace again, the graphs that they have not landed go with it. */
export async function followWorkspace(context: TeamContext, workspace: string): Promise<void> {
  const open = graphsOf(context).where("workspace", "!=", workspace).where("landed", "is", null);
  for (const graph of await open.execute()) {
    const root = rootOf(graph);
    const isThere = existsSync(root) && realpathSync.native(root) === root && (!graph.branch || gitFoldersAt(root));
    if (!isThere && `${workspace.split(sep).join("/")}/`.endsWith(`/${graph.prefix}`))
      await updateGraph(context, graph.id, { workspace });
  }
}

/** Whether a member's own workspace is some other place than the graph's. A standing worktree of the same repository is not. */
export function worksElsewhere({ settings, team }: TeamContext, { workspace }: Member, site: GraphLocation): boolean {
  if (!workspace || !site.workspace || workspace === site.workspace || workspace === team.workspace) return false;
  if (!isWithin(realPath(settings.worktrees), workspace)) return true;
  const [own] = checkoutsAround(workspace);
  return own !== undefined && own.commonDir !== gitFoldersAt(rootOf(site))?.commonDir;
}

export const elsewhereInWords = ({ name, workspace }: Member, site: GraphLocation) =>
  `${name} has a workspace of its own, ${workspace}, and a graph's tasks are done in the team's, ${site.workspace}.`;
