// Fetching and pushing need the network and a token, so they run outside the sandbox. They run in an empty git folder of the
// host's, with none of the user's settings, which only borrows the repository's objects. No member can influence them.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, open, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { afterAwake } from "../../core/clock.ts";
import { scrubbed } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import { proxyFor } from "../../core/outbound.ts";
import { clip } from "../../core/text.ts";
import { runInGroup } from "../processes/group.ts";
import { systemPath, systemProgram } from "../processes/programs.ts";
import { removeFolder } from "../processes/scratch.ts";
import { readPlainFile } from "./git-folders.ts";
import type { Repository } from "./repository.ts";

type RunGit = (
  args: string[],
  io?: { input?: string; outputTo?: number },
) => Promise<{ failed: boolean; stdout: string; said: string }>;

const UNREACHABLE = /Could not resolve|Failed to connect|Connection re|timed out|Empty reply|error: 5\d\d/i;

const failure = (what: string, said: string) =>
  new Refusal(
    UNREACHABLE.test(said) ? "unavailable" : "conflict",
    `${what}: ${clip(said, 800) || "git gave no answer in time."}`,
  );

/** A repository on a forge, over HTTP. The token is in no argument and no file. */
export class Remote {
  constructor(
    private readonly repository: Repository,
    private readonly url: string,
    private readonly token: string,
  ) {}

  /** Brings a branch's commits into the repository, and moves no ref there. Undefined if the forge has no such branch. */
  async fetch(branch: string): Promise<string | undefined> {
    const { repository } = this;
    return this.#withGit(async (git, folder, known) => {
      const ref = `refs/heads/${branch}`;
      const listed = await git(["ls-remote", "origin", ref]);
      if (listed.failed) throw failure(`${branch} could not be fetched`, listed.said);
      const tip = listed.stdout
        .split("\n")
        .find((line) => line.endsWith(`\t${ref}`))
        ?.split("\t")[0];
      if (!tip || known.includes(tip)) return tip;
      const fetched = await git([
        "fetch",
        "-q",
        "--no-tags",
        "--no-recurse-submodules",
        "origin",
        `${ref}:refs/fetched`,
      ]);
      if (fetched.failed) throw failure(`${branch} could not be fetched`, fetched.said);
      const { stdout: commit } = await git(["rev-parse", "refs/fetched"]);
      const [writing, reading] = [await open(join(folder, "pack"), "w"), await open(join(folder, "pack"), "r")];
      try {
        const input = [commit, ...known.map((other) => `^${other}`), ""].join("\n");
        const packed = await git(["pack-objects", "--revs", "--local", "--stdout", "-q"], {
          input,
          outputTo: writing.fd,
        });
        if (packed.failed) throw failure(`${branch} could not be fetched`, packed.said);
        await repository.writer.run(["unpack-objects", "-q"], { input: reading.fd });
      } finally {
        await Promise.all([writing.close(), reading.close()]);
      }
      return commit;
    });
  }

  /** It never forces. False if the forge's branch has commits that this one lacks. `since` is a commit that the forge has. */
  async push(commit: string, branch: string, { since = "", isTrial = false } = {}): Promise<boolean> {
    const hasLargeFiles = existsSync(join(this.repository.folders.commonDir, "lfs", "objects"));
    return this.#withGit(async (git) => {
      if (hasLargeFiles && since) {
        await git(["update-ref", "refs/remotes/origin/since", since]);
        await git(["update-ref", "refs/heads/outgoing", commit]);
        const { failed, said } = await git(["lfs", "push", "origin", "outgoing"]);
        if (failed) throw failure("Its Git LFS files could not be pushed", said);
      }
      const how = ["--porcelain", "--no-verify", ...(isTrial ? ["--dry-run"] : [])];
      const { failed, stdout, said } = await git(["push", ...how, "origin", `${commit}:refs/heads/${branch}`]);
      if (failed && !/\[rejected\] \((fetch first|non-fast-forward)\)/.test(stdout))
        throw failure(`The forge refused the push to ${branch}`, said);
      return !failed;
    });
  }

  #variables(gitDir: string): Record<string, string> {
    const { machine, folders } = this.repository;
    const { env } = machine.settings;
    const settings = {
      "remote.origin.url": this.url,
      [`http.${this.url}.extraHeader`]: `Authorization: Basic ${Buffer.from(`x-access-token:${this.token}`).toString("base64")}`,
      "http.followRedirects": "false",
      "http.proxy": proxyFor(new URL(this.url), env) ?? "",
      // Git would otherwise run in the user's repository, to list its refs.
      "core.alternateRefsCommand": "true",
      "core.hooksPath": devNull,
      "maintenance.auto": "false",
      "lfs.storage": join(folders.commonDir, "lfs"),
      "lfs.locksverify": "false",
      "lfs.allowincompletepush": "true",
    };
    const pairs = Object.entries(settings).flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]);
    return {
      ...scrubbed(env),
      ...{ PATH: systemPath(env), HOME: gitDir, LC_ALL: "C", GIT_DIR: gitDir, GIT_TERMINAL_PROMPT: "0" },
      ...{ GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_COUNT: String(pairs.length / 2) },
      ...Object.fromEntries(pairs),
    };
  }

  /** `known` is the tips that the repository has, which spare fetching their history. */
  async #withGit<T>(work: (git: RunGit, folder: string, known: string[]) => Promise<T>): Promise<T> {
    const { machine, folders, git: own } = this.repository;
    const { settings, clock, signal } = machine;
    const program = systemProgram("git", settings.env) ?? "git";
    const tips = await own.run([
      "for-each-ref",
      "--sort=-committerdate",
      "--count=200",
      "--format=%(objectname)",
      "refs/heads",
      "refs/remotes",
    ]);
    const known = [...new Set(tips.split("\n").filter(Boolean))];
    // The state folder is closed to members.
    await mkdir(join(settings.home, "remotes"), { recursive: true });
    const folder = await mkdtemp(join(settings.home, "remotes", "git-"));
    const overdue = new AbortController();
    const cancel = afterAwake(clock, settings.commandTimeout, () => overdue.abort());
    const git: RunGit = async (args, { input = "", outputTo } = {}) => {
      const { failed, stdout, stderr } = await runInGroup([program, ...args], {
        cwd: folder,
        env: this.#variables(folder),
        input: Buffer.from(input),
        outputTo,
        limit: 16 * 1024 * 1024,
        signal: signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal,
      });
      signal?.throwIfAborted();
      const said = stderr
        .toString()
        .replaceAll(this.token, "[token]")
        .replace(/^(remote|error|fatal): */gm, "");
      return { failed, stdout: stdout.toString().trim(), said: said.replace(/\s+/g, " ").trim() };
    };
    try {
      await git([
        "init",
        "-q",
        "--bare",
        "--template=",
        `--object-format=${(known[0]?.length ?? 0) > 40 ? "sha256" : "sha1"}`,
      ]);
      await writeFile(join(folder, "objects", "info", "alternates"), `${join(folders.commonDir, "objects")}\n`);
      await writeFile(join(folder, "packed-refs"), known.map((tip) => `${tip} refs/known/${tip}\n`).join(""));
      const shallow = readPlainFile(join(folders.commonDir, "shallow"));
      if (shallow) await writeFile(join(folder, "shallow"), shallow);
      return await work(git, folder, known);
    } finally {
      cancel();
      await removeFolder(folder);
    }
  }
}
