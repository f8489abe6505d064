import { existsSync, realpathSync } from "node:fs";
import { basename, resolve, sep } from "node:path";
import { Refusal } from "../../../core/errors.ts";
import { isWithin, realPath } from "../../../core/paths.ts";
import { plural, quote, someOf } from "../../../core/text.ts";
import { TEAM_FILE } from "../../../core/vocabulary.ts";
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
  const found = await uncommittedFiles(repository).catch((error) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
  // The team's own file is no part of the work.
  const files = found?.filter((path) => basename(path) !== TEAM_FILE);
  const start = "The work starts from your last commit, so";
  if (!files) return [`${start} any uncommitted changes are left out.`];
  if (files.length === 0) return [];
  return [`${start} the uncommitted changes to ${plural(files.length, "file")} are left out: ${someOf(files, 5)}.`];
}

async function tipOfBase(repository: Repository, base: string): Promise<string> {
  const tip = await repository.findBranch(base);
  if (!tip) throw new Refusal("not-found", `base: there is no branch ${quote(base)} in ${repository.folders.root}.`);
  return tip;
}

/** Where a graph would start. Uncommitted changes are worth a warning only if they are on that branch. */
async function startingPoint(repository: Repository, base: string | null) {
  const current = await repository.currentBranch();
  const commit = base ? await tipOfBase(repository, base) : await repository.head();
  return {
    commit,
    branch: base ?? current,
    warnings: !base || base === current ? await uncommittedWarnings(repository) : [],
  };
}

/** For a goal that has no graph yet. It refuses a base that does not exist. */
export async function startingWarnings(
  steps: StepwiseContext,
  goal: { starts: boolean; base?: string | undefined },
): Promise<string[]> {
  const { workspace, base } = steps.team;
  if (!goal.base && !(goal.starts && workspace && checkoutsAround(workspace).length > 0)) return [];
  return (await startingPoint((await workingRepository(steps)).repository, goal.base ?? base)).warnings;
}

export interface GraphBranch {
  start: Partial<Pick<Graph, "base" | "base_branch">>;
  warnings: string[];
  discard(): Promise<void>;
}

/** Makes a graph's branch at the last commit of its base, unless an earlier try has. */
export async function createGraphBranch(
  steps: StepwiseContext,
  site: GraphLocation & Pick<Graph, "lands_on" | "base_commit">,
): Promise<GraphBranch> {
  const { branch } = site;
  if (!branch) return { start: {}, warnings: [], discard: async () => {} };
  const repository = repositoryOf(machineOf(steps), site);
  const {
    commit,
    branch: base_branch,
    warnings,
  } = site.base_commit
    ? { commit: site.base_commit, branch: site.lands_on, warnings: [] }
    : await startingPoint(repository, site.lands_on);
  const existing = await repository.findBranch(branch);
  const base = existing ?? commit;
  if (!existing) await repository.setBranch(branch, base);
  return { start: { base, base_branch }, warnings, discard: () => repository.deleteBranch(branch, base) };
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
