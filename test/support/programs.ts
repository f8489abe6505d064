// What some suites need besides Node and git. A suite whose program is missing is skipped, and the run ends by saying how to get it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import { hasSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { binaries } from "./postgres.js";

const find = (name, ...moreFolders) =>
  which.sync(name, { nothrow: true, path: [process.env.PATH, ...moreFolders].join(":") });
const inTests = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const AGENTS_INSTALL = inTests("agents/node_modules");
export const OCTOKIT_INSTALL = inTests("forges/node_modules/@octokit");

export const canSandbox = await hasSandbox({ PATH: process.env.PATH });
export const hasAgents = ["claude", "codex", "opencode", "gemini"].every((name) =>
  existsSync(join(AGENTS_INSTALL, ".bin", name)),
);
export const hasSchemas = existsSync(join(OCTOKIT_INSTALL, "openapi"));
export const hasLfs = Boolean(find("git-lfs"));
export const hasPrlimit = Boolean(find("prlimit"));
export const hasCurl = Boolean(find("curl"));
export const hasSigners = Boolean(find("gpg") && find("ssh-keygen"));
// The headless shell is Chromium without its windows, and takes a third less time.
export const chromiumPath = process.env.TROUPE_TEST_CHROMIUM ?? find("chromium-headless-shell") ?? find("chromium");
export const giteaPath = find("gitea", "/opt/troupe-gitea/bin");
export const hasGitea = Boolean(giteaPath);
export const pgbouncer = find("openssl") && find("pgbouncer", "/usr/sbin");
export const systemdAnalyze = find("systemd-analyze");

/** For each thing that is missing, the tests that need it and how to get it. Only a running server can say if it has pgvector. */
export const missingPrograms = ({ hasPgvector }) =>
  [
    [canSandbox, "The sandbox, and commands under auto", "apt-get install bubblewrap"],
    [binaries, "PostgreSQL, and several hosts", "apt-get install postgresql, or brew install postgresql"],
    [hasPgvector, "Search by meaning on PostgreSQL", "install pgvector, as .ci/run does"],
    [pgbouncer, "PgBouncer", "apt-get install pgbouncer openssl"],
    [chromiumPath, "The web app", "apt-get install chromium, or set TROUPE_TEST_CHROMIUM"],
    [hasAgents, "Claude Code, Codex and ACP agents", "npm install --prefix test/agents"],
    [hasSchemas, "GitHub", "npm install --prefix test/forges"],
    [hasGitea, "Gitea", "put gitea on your PATH; conda-forge has it"],
    [hasLfs, "Git LFS", "apt-get install git-lfs"],
    [hasSigners, "Signed commits", "apt-get install gnupg openssh-client"],
    [systemdAnalyze, "The systemd unit", "apt-get install systemd"],
    [hasPrlimit, "A full disk", "apt-get install util-linux"],
    [hasCurl, "The docs' curl commands", "apt-get install curl"],
  ]
    .filter(([isThere]) => !isThere)
    .map(([, tests, cure]) => ({ tests, cure }));
