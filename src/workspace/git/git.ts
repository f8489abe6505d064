import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { pick, scrubbed } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { clip, clipMiddle } from "../../core/text.ts";

interface GitOptions {
  env?: Record<string, string>;
  input?: string;
}

/** Hooks and the file monitor are programs that a repository names, and the host runs none. */
const INERT = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

export const FALLBACK_IDENTITY = {
  GIT_AUTHOR_NAME: "Troupe",
  GIT_AUTHOR_EMAIL: "troupe@localhost",
  GIT_COMMITTER_NAME: "Troupe",
  GIT_COMMITTER_EMAIL: "troupe@localhost",
};

export const changesView = z.array(
  z.object({ path: z.string(), status: z.enum(["added", "modified", "deleted"]), diff: z.string() }),
);

const DIFF_CHARACTERS = 200_000;

const statuses: Record<string, "added" | "modified" | "deleted"> = { A: "added", D: "deleted" };

/** The host's own git, in one folder. */
export function gitIn(cwd: string, hostEnv: Environment) {
  const attempt = (args: string[], { env, input = "" }: GitOptions = {}) =>
    execa("git", [...INERT.flatMap((setting) => ["-c", setting]), ...args], {
      cwd,
      input,
      env: {
        ...scrubbed(hostEnv),
        ...pick(hostEnv, /^XDG_CONFIG_HOME$/),
        LC_ALL: "C",
        GIT_LITERAL_PATHSPECS: "1",
        ...env,
      },
      extendEnv: false,
      reject: false,
    });

  async function run(args: string[], options?: GitOptions): Promise<string> {
    const { failed, stdout, stderr, code } = await attempt(args, options);
    if (!failed) return stdout;
    if (code === "ENOENT")
      throw new Refusal("invalid", `git cannot be run in ${cwd}. Is git installed, and does the folder exist?`);
    throw new Refusal("conflict", `git ${args[0]} failed: ${clip(stderr || stdout, 1000)}`);
  }

  /** The output, or undefined if git says no. */
  async function ask(args: string[], options?: GitOptions): Promise<string | undefined> {
    const { failed, stdout } = await attempt(args, options);
    return failed ? undefined : stdout;
  }

  /** Stages these paths, or all, and returns the tree. Unlike `git add`, it never enters a nested repository. */
  async function stage(paths: string[], options?: GitOptions): Promise<string> {
    const input = await run(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths], options);
    await run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { ...options, input });
    return run(["write-tree"], options);
  }

  return {
    stage,
    attempt,
    run,
    ask,
    resolve: (name: string) => ask(["rev-parse", "--verify", "--quiet", "--end-of-options", name]),
    async checkIsRepository(): Promise<void> {
      await run(["--version"]);
      if ((await ask(["rev-parse", "--is-inside-work-tree"])) === "true") return;
      throw new Refusal("invalid", `The workspace ${cwd} is not a git repository. Run git init there, and commit.`);
    },
    async checkIsSettled(): Promise<void> {
      for (const name of ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"]) {
        if (!existsSync(resolve(cwd, await run(["rev-parse", "--git-path", name])))) continue;
        throw new Refusal(
          "conflict",
          `A merge, rebase, revert or cherry-pick is under way in ${cwd}. Finish it first.`,
        );
      }
    },
    /** Each file under this folder that differs between two commits or trees, with its diff. */
    async changes(from: string, to: string) {
      const compare = (...how: string[]) =>
        run(["diff-tree", "-r", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv", ...how, from, to]);
      const diffs = (await compare("-p")).split(/\n(?=diff --git )/);
      return [...(await compare("-z", "--name-status")).matchAll(/(\w)\0([^\0]+)\0/g)].map(
        ([, letter = "", path = ""]) => ({
          path,
          status: statuses[letter] ?? "modified",
          // A file that became a link is shown as a deletion and an addition.
          diff: clipMiddle(diffs.splice(0, letter === "T" ? 2 : 1).join("\n"), DIFF_CHARACTERS),
        }),
      );
    },
    /** Commits as the user if git knows who that is. No index, branch or file changes. */
    async commit(tree: string, parents: string[], message: string, author?: string): Promise<string> {
      const known = await ask(["config", "user.email"]);
      const env = { ...(!known && FALLBACK_IDENTITY), ...(author && { GIT_AUTHOR_NAME: author }) };
      return run(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], { env, input: `${message}\n` });
    },
    /** A commit's tree with these paths as they are on disk. It uses an index of its own, so that the user's is not touched. */
    async treeWith(base: string, paths: string[]): Promise<string> {
      const scratch = await mkdtemp(join(tmpdir(), "troupe-index-"));
      const index = { env: { GIT_INDEX_FILE: join(scratch, "index") } };
      return run(["read-tree", base], index)
        .then(() => stage(paths, index))
        .finally(() => rm(scratch, { recursive: true }));
    },
  };
}

export type Git = ReturnType<typeof gitIn>;
