import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { execa } from "execa";

async function lineFromProc(pid) {
  const [stat, command] = await Promise.all(
    ["stat", "cmdline"].map((name) => readFile(`/proc/${pid}/${name}`, "utf8")),
  );
  const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return `${pid} ${parent} ${state} ${command.replaceAll("\0", " ")}`;
}

/** A minimal Linux has no `ps`, and macOS has no /proc. */
async function processLines() {
  if (!existsSync("/proc/self/stat"))
    return (await execa("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { lines: true })).stdout;
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  // A process can end between the listing and the read.
  return Promise.all(pids.map((pid) => lineFromProc(pid).catch(() => "")));
}

/** The processes that are alive. */
export const processTable = async () =>
  (await processLines()).flatMap((line) => {
    const [, pid, parent, state, command] = /^\s*(\d+)\s+(\d+)\s+(\S+)\s(.*)$/s.exec(line) ?? [];
    return pid && !state.startsWith("Z") ? { pid: Number(pid), parent: Number(parent), command } : [];
  });

export const isRunning = async (text) => (await processTable()).some(({ command }) => command.includes(text));
