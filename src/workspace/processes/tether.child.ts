import { spawn, spawnSync } from "node:child_process";
import { constants } from "node:os";

// Stands between the host and a command. A killed host can clean nothing up, so this process watches for that.

const GRACE_MS = 1500;
const WATCH_MS = 200;
const windows = process.platform === "win32";

const [host, command = "", ...args] = process.argv.slice(2);
const child = spawn(command, args, { stdio: "inherit", detached: !windows, windowsHide: true });

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** A command may put its children in groups of their own, so they are found by parentage while that still shows. */
function descendants(root: number): number[] {
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8", cwd: "/" }).stdout ?? "";
  const pairs = [...table.matchAll(/(\d+)\s+(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)] as const);
  const family = new Set([root]);
  for (const member of family) for (const [pid, parent] of pairs) if (parent === member) family.add(pid);
  return [...family].slice(1);
}

let strays: number[] | undefined;

function killAll(): void {
  if (child.pid === undefined) return;
  if (windows) spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
  else for (const pid of [-child.pid, ...(strays ?? [])]) signal(pid, "SIGKILL");
}

function stop(): void {
  if (strays || child.pid === undefined) return;
  strays = windows ? [] : descendants(child.pid);
  if (!windows) signal(-child.pid, "SIGTERM");
  setTimeout(killAll, windows ? 0 : GRACE_MS);
}

for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, stop);
setInterval(() => (windows ? signal(Number(host), 0) : process.ppid === Number(host)) || stop(), WATCH_MS);

child.on("error", (error) => {
  console.error(`Cannot start ${command}: ${error.message}`);
  process.exit(127);
});
child.on("exit", (code, killedBy) => {
  killAll();
  process.exit(code ?? 128 + constants.signals[killedBy ?? "SIGKILL"]);
});
