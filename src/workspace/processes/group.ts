import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { SECOND } from "../../core/clock.ts";
import type { Argv } from "./tether.ts";

/** Time for git to take its lock files away. */
const GRACE = SECOND;

/** Ends the group once the host has gone, which closes the pipe. It does for a short call what the tether does, at no cost. */
const WATCHDOG = `(trap '' TERM; read _ <&3; kill -TERM 0; sleep 1; kill -KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-`;

/** A write past the limit on file size must fail as one to a full disk does. The signal would kill git with its locks held. */
const SURVIVE_FILE_LIMIT = "trap '' XFSZ";

export interface GroupOptions {
  cwd: string;
  env: Record<string, string>;
  /** Bytes, or an open file. */
  input?: Buffer | number | undefined;
  /** An open file that takes the output. */
  outputTo?: number | undefined;
  /** Past this many bytes of output, the program is ended. */
  limit: number;
  signal: AbortSignal;
}

/** Runs a short-lived program in a process group of its own, and ends the whole group with it. */
export async function runInGroup(argv: Argv, { cwd, env, input, outputTo, limit, signal }: GroupOptions) {
  signal.throwIfAborted();
  const hasGroups = process.platform !== "win32";
  const [file, ...args]: Argv = hasGroups
    ? ["/bin/sh", "-c", `${SURVIVE_FILE_LIMIT}; ${WATCHDOG}`, "sh", ...argv]
    : argv;
  const child = spawn(file, args, {
    cwd,
    env,
    detached: hasGroups,
    windowsHide: true,
    stdio: [typeof input === "number" ? input : "pipe", outputTo ?? "pipe", "pipe", "pipe"],
  });
  function send(name: NodeJS.Signals): void {
    try {
      if (child.pid) process.kill(hasGroups ? -child.pid : child.pid, name);
    } catch {
      // The group has ended by itself.
    }
  }
  let ending: NodeJS.Timeout | undefined;
  function end(): void {
    send("SIGTERM");
    ending ??= setTimeout(() => {
      send("SIGKILL");
      for (const stream of child.stdio) stream?.destroy();
    }, GRACE);
  }

  let size = 0;
  function collect(stream: Readable | null): Buffer[] {
    const chunks: Buffer[] = [];
    stream?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) end();
      else chunks.push(chunk);
    });
    return chunks;
  }
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  child.stdin?.on("error", () => {}).end(input);
  child.once("exit", () => {
    if (!ending) send("SIGKILL");
    end();
  });
  signal.addEventListener("abort", end);
  try {
    const [exitCode] = await once(child, "close");
    return {
      failed: exitCode !== 0,
      isCut: size > limit,
      stdout: Buffer.concat(stdout),
      stderr: Buffer.concat(stderr),
    };
  } finally {
    signal.removeEventListener("abort", end);
    clearTimeout(ending);
  }
}
