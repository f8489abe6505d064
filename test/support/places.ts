import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { test as base, inject, onTestFinished } from "vitest";
import { query } from "./postgres.js";

/** `test`, skipped where this run's database engine is not installed. */
export const test = base.skipIf(inject("postgres") === "missing");

export function write(path, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content, { mode: String(content.slice(0, 2)) === "#!" ? 0o755 : 0o644 });
  }
}

export const read = (...path) => readFileSync(join(...path), "utf8");

export function folder(files = {}) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "troupe test ")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  write(path, files);
  return path;
}

export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execaSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
    cwd,
    env,
    extendEnv: false,
  }).stdout;
}

export function commit(cwd, files, message = "Change") {
  write(cwd, files);
  git(cwd, "add", ".");
  git(cwd, "commit", "-q", "--allow-empty", "-m", message);
}

export function repository(files = {}) {
  const cwd = folder(files);
  git(cwd, "init", "-q", "-b", "main");
  commit(cwd, {}, "Start");
  return cwd;
}

/** A host's whole environment: nothing of this machine's but PATH, and a fresh store on this run's engine. */
export async function freshEnvironment({ migrated = true } = {}) {
  const env = {
    PATH: process.env.PATH,
    HOME: folder(),
    TROUPE_HOME: folder(),
    TROUPE_WORKTREES: folder(),
    TROUPE_DRAIN_TIMEOUT: "0",
  };
  const server = inject("postgres");
  if (!server) return env;
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await query(`${server}/postgres`, `create database ${name} template ${migrated ? "migrated" : "template1"}`);
  onTestFinished(() => query(`${server}/postgres`, `drop database ${name} with (force)`));
  return { ...env, TROUPE_DATABASE_URL: `${server}/${name}` };
}
