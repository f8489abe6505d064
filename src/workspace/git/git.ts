import { devNull } from "node:os";
import { parse } from "node:path";
import ms from "ms";
import { scrubbed } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { Variables } from "../commands/environment.ts";
import type { Machine } from "../machine.ts";
import { systemProgram } from "../processes/programs.ts";
import { runConfined } from "../sandbox/confined-program.ts";

/** Where git runs, and what it may write there. Git never looks for a repository by itself. */
export interface GitPlace {
  gitDir: string;
  /** Without one, git deals only in objects and refs. */
  workTree?: string;
  writable: string[];
  readOnly?: string[];
  /** The other folders that it reads. */
  borrows: string[];
  env?: Variables;
}

export interface GitOptions {
  env?: Variables;
  /** Text, or an open file. */
  input?: string | number;
  /** An open file that takes the output. */
  outputTo?: number;
  /** With `latin1` each character is one byte, so a file name that is not UTF-8 comes through whole. */
  encoding?: "utf8" | "latin1";
}

const SETTINGS = [
  // Hooks and the file monitor are programs that a repository names, and the host runs none.
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
  "rerere.enabled=false",
  "core.quotePath=false",
  "core.safecrlf=false",
  "core.splitIndex=false",
  // A larger file is streamed, and never held in memory.
  "core.bigFileThreshold=8m",
];

export const FALLBACK_IDENTITY = {
  GIT_AUTHOR_NAME: "Troupe",
  GIT_AUTHOR_EMAIL: "troupe@localhost",
  GIT_COMMITTER_NAME: "Troupe",
  GIT_COMMITTER_EMAIL: "troupe@localhost",
};

export const nulTerminated = (items: readonly string[]) => items.map((item) => `${item}\0`).join("");

export const gitFailure = (command: string | undefined, output: string) =>
  new Refusal(
    "conflict",
    `git ${command} failed: ${clip(output.trim() || "it gave no reason, and may have been killed.", 1000)}`,
  );

/**
 * The host's git. Filters, merge drivers and included settings can all name a program that a member has written, so every
 * call runs in the sandbox, with no network. Each has a deadline, and can be cancelled.
 */
export class Git {
  constructor(
    readonly machine: Machine,
    readonly place: GitPlace,
  ) {}

  /** The same, with more variables or another choice of what is writable. */
  with(change: Partial<GitPlace>): Git {
    return new Git(this.machine, { ...this.place, ...change });
  }

  /** Does not throw if git says no. */
  async attempt(args: string[], { env, input = "", outputTo, encoding = "utf8" }: GitOptions = {}) {
    const { settings } = this.machine;
    const { gitDir, workTree, writable, readOnly = [], borrows } = this.place;
    const program = systemProgram("git", settings.env);
    if (!program) throw new Refusal("invalid", "git is not installed, or is not on the host's PATH.");

    const variables = {
      ...scrubbed(settings.env),
      ...(process.platform === "linux" && { TMPDIR: "/tmp" }),
      ...{ LC_ALL: "C", GIT_LITERAL_PATHSPECS: "1", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" },
      ...{ GIT_DIR: gitDir, ...(workTree && { GIT_WORK_TREE: workTree }) },
      ...this.place.env,
      ...env,
    };
    const { failed, isCut, isOverdue, stdout, stderr } = await runConfined(
      this.machine,
      [program, ...SETTINGS.flatMap((it) => ["-c", it]), ...args],
      {
        cwd: workTree ?? parse(gitDir).root,
        writable,
        readOnly,
        mentions: borrows,
        variables,
        input: typeof input === "string" ? Buffer.from(input, encoding) : input,
        outputTo,
      },
    );
    if (isCut) throw new Refusal("too-large", `git ${args[0]} printed more than 256 MiB.`);
    if (isOverdue) {
      const limit = ms(settings.commandTimeout, { long: true });
      throw new Refusal(
        "conflict",
        `git ${args[0]} ran past ${limit} (TROUPE_COMMAND_TIMEOUT). A filter in the repository's git settings may have stalled.`,
      );
    }
    return { failed, stdout: stdout.toString(encoding).replace(/\n$/, ""), stderr: stderr.toString() };
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    const { failed, stdout, stderr } = await this.attempt(args, options);
    if (failed) throw gitFailure(args[0], stderr || stdout);
    return stdout;
  }

  /** The output, or undefined if git says no. */
  async ask(args: string[], options?: GitOptions): Promise<string | undefined> {
    const { failed, stdout } = await this.attempt(args, options);
    return failed ? undefined : stdout;
  }

  /** The items of an output that ends each with a NUL. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split("\0").slice(0, -1);
  }

  resolve(name: string): Promise<string | undefined> {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
  }
}
