import { closeSync, openSync, statSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import { SECOND } from "../../core/clock.ts";
import { codeOf, Refusal } from "../../core/errors.ts";
import { isRunning } from "../../core/home.ts";
import { KeyedLock } from "../../core/semaphore.ts";

// Git locks a file by making another beside it. A crash leaves that behind, and git then refuses until somebody removes it.

/** Git holds a branch's lock for an instant, so one of this age has no owner. */
const ABANDONED_AFTER = 10 * SECOND;

/** For a branch that only Troupe moves. Waits until its lock has gone, or is old enough to be removed. */
export async function clearRefLock(refFile: string, signal: AbortSignal | undefined): Promise<void> {
  const lock = `${refFile}.lock`;
  const madeAt = () => statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  for (let time = madeAt(); time !== undefined; time = madeAt()) {
    if (Math.abs(Date.now() - time) > ABANDONED_AFTER) return rm(lock, { force: true });
    await setTimeout(100, undefined, { signal });
  }
}

const indexLocks = new KeyedLock();

const signature = (pid: number) => `Held by Troupe, process ${pid} on ${hostname()}.\n`;

/**
 * Whether a host on this machine made the lock and has died. A restarted container reuses its process id, and `indexLocks` ensures
 * that this process is not the holder, so a lock with this process's id is from an earlier run.
 */
async function isAbandoned(lock: string): Promise<boolean> {
  const text = await readFile(lock, "utf8").catch(() => "");
  const pid = Number(/\d+/.exec(text));
  return text === signature(pid) && (pid === process.pid || !isRunning(pid));
}

function createLock(lock: string): number {
  try {
    return openSync(lock, "wx");
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    throw new Refusal("conflict", `Another git is at work there. If none is, remove ${lock}.`).because(error);
  }
}

/** Holds the lock of the user's index as git would. It is signed, so that the next host can tell it from one of git's own. */
export function withIndexLock<T>(index: string, work: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  const lock = `${index}.lock`;
  async function locked(): Promise<T> {
    if (await isAbandoned(lock)) await rm(lock, { force: true });
    // Nothing is awaited before it is signed, so that a crash has next to no time in which to leave it blank.
    const file = createLock(lock);
    try {
      writeFileSync(file, signature(process.pid));
      return await work();
    } finally {
      closeSync(file);
      await rm(lock, { force: true });
    }
  }
  return indexLocks.run(index, locked, signal);
}
