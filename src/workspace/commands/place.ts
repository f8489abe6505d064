import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { realPath } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import { checkoutsAround } from "../git/git-folders.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { gitFoldersIn, hostPathsIn, secretPaths } from "../sandbox/protected-paths.ts";

/** Where a command runs. All paths are real. */
export interface Place {
  /** The workspace, or its counterpart in a checkout. */
  cwd: string;
  /** The top of what can be written: the workspace, or the whole of a checkout. */
  root: string;
  /** In a private checkout git is the member's to use. Anywhere else, `.git` is the user's. */
  ownsGit: boolean;
  /** The user's git folders, from which git there reads. */
  borrows: string[];
  isReadOnly?: boolean;
}

/**
 * Where commands run in a workspace that members share, or in a member's standing worktree. A stored workspace is a real path.
 * If it no longer is, a member with a wider workspace may have put a link there.
 */
export function sharedPlace({ worktrees }: Settings, workspace: string): Place {
  if (realpathSync.native(workspace) !== workspace)
    throw new Refusal("forbidden", `The workspace ${workspace} has become a link. If you meant that, set it again.`);
  const checkouts = checkoutsAround(workspace);
  const standing = checkouts.find(
    ({ root, gitDir, commonDir }) => gitDir !== commonDir && dirname(root) === realPath(worktrees),
  );
  return {
    cwd: workspace,
    root: standing?.root ?? workspace,
    ownsGit: false,
    borrows: checkouts.flatMap(({ gitDir, commonDir }) => [gitDir, commonDir]),
  };
}

export const usesPnpm = ({ root, cwd }: Place, command: string) =>
  /\bpnpm\b/.test(command) || [root, cwd].some((folder) => existsSync(join(folder, "pnpm-lock.yaml")));

/** What a process may do to the files of a place. */
export async function fileRules(settings: Settings, place: Place): Promise<Omit<Confinement, "network">> {
  const { cwd, root, ownsGit, borrows, isReadOnly } = place;
  const hostPaths = hostPathsIn(settings, root);
  // Only what exists can be protected, and a member could make what does not.
  for (const path of isReadOnly ? [] : hostPaths) if (!existsSync(path)) mkdirSync(path, { recursive: true });
  return {
    cwd,
    writable: isReadOnly ? [] : [root],
    readOnly: [...hostPaths, ...(ownsGit ? [] : [...borrows, ...(await gitFoldersIn(root))])],
    hidden: secretPaths(settings),
    mentions: [root, ...borrows],
  };
}
