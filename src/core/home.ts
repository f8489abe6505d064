import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { createAtomically } from "./atomic-write.ts";
import { codeOf, Refusal } from "./errors.ts";
import { newSecret } from "./id.ts";

export type Environment = Record<string, string | undefined>;

export const homeOf = (env: Environment) => resolve(env.TROUPE_HOME || envPaths("troupe", { suffix: "" }).data);

export function makeHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Refusal("invalid", `Cannot use ${home} as the state folder (${codeOf(error)}). Set TROUPE_HOME.`).because(
      error,
    );
  }
}

function createToken(file: string): void {
  try {
    createAtomically(file, `${newSecret("owner")}\n`, 0o600);
  } catch (error) {
    throw new Refusal("invalid", `Cannot write ${file} (${codeOf(error)}). The disk may be full or read-only.`).because(
      error,
    );
  }
}

export function ownerToken(env: Environment): string {
  if (env.TROUPE_TOKEN) return env.TROUPE_TOKEN;
  const file = join(homeOf(env), "token");
  makeHome(homeOf(env));
  if (!existsSync(file)) createToken(file);
  const token = readFileSync(file, "utf8").trim();
  if (!token) throw new Refusal("invalid", `${file} is empty. Delete it, and Troupe will make a new token.`);
  return token;
}

const addressFile = (home: string) => join(home, "host.json");

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** The same wherever the folder is moved to, and different for a copy of it. */
function identityOf(folder: string): string {
  const { dev, ino } = statSync(folder, { bigint: true });
  return `${dev}:${ino}`;
}

/** Tells the CLI where this folder's host listens. Returns the function that takes it back. */
export function announceHost(home: string, url: string): () => void {
  const file = addressFile(home);
  writeFileSync(`${file}.${process.pid}`, JSON.stringify({ url, pid: process.pid, folder: identityOf(home) }));
  renameSync(`${file}.${process.pid}`, file);
  return () => {
    if (announcedHost(home) === url) rmSync(file, { force: true });
  };
}

export const announcedHost = (home: string) => announcement(home)?.url;

export function announcement(home: string): { url: string; pid: number } | undefined {
  try {
    const { url, pid, folder }: { url: string; pid: number; folder?: string } = JSON.parse(
      readFileSync(addressFile(home), "utf8"),
    );
    // A copy of a state folder has this file too, and it names the host of the original.
    if (folder !== undefined && folder !== identityOf(home)) return undefined;
    // A killed host leaves its file behind, and whatever has its port now must not be sent the owner's token.
    process.kill(pid, 0);
    return { url, pid };
  } catch {
    return undefined;
  }
}

export const sqliteFile = (home: string) => join(home, "troupe.sqlite3");

/** Files that a running turn's CLI needs and its member must not read. */
export const turnFolders = (home: string) => join(home, "turns");
