import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Pool } from "undici";
import { TOKEN } from "./places.js";

export const MAIN = fileURLToPath(import.meta.resolve("#built/main.js"));

/** Calls operations over connections that are kept open. */
export function clientOf(url, token = TOKEN) {
  const pool = new Pool(url);
  const headers = { authorization: `Bearer ${token}` };
  return async (name, input = {}) => {
    const { body } = await pool.request({
      method: "POST",
      path: `/api/ops/${name}`,
      headers,
      body: JSON.stringify(input),
    });
    const { value, error } = await body.json();
    if (error) throw new Error(`${name}: ${error.message}`);
    return value;
  };
}

/** Starts a Node program that prints its URL, and ends it with this process. Its log is read and thrown away. */
export async function serverProcess(args, env) {
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  process.on("exit", () => child.kill("SIGKILL"));
  createInterface(child.stderr).on("line", (line) => /^(\{"level":30|Debugger)/.test(line) || console.error(line));
  const [line] = await once(createInterface(child.stdout), "line");
  const memoryMiB = (field) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024;
  return {
    pid: child.pid,
    url: line.split(" ").at(-1),
    // These two work on Linux only.
    residentMiB: () => memoryMiB("VmRSS"),
    peakMiB: () => memoryMiB("VmHWM"),
    stop: () => child.kill() && once(child, "exit"),
  };
}

/** The built host. With PROFILE=FOLDER it leaves a CPU profile there. */
export async function serve(env, flags = []) {
  const profile = process.env.PROFILE ? ["--cpu-prof", `--cpu-prof-dir=${process.env.PROFILE}`] : [];
  const host = await serverProcess([...profile, ...flags, MAIN, "serve", "--port", "0", "--no-open"], env);
  return { ...host, call: clientOf(host.url) };
}

/** Returns each member's team and name. */
export async function castTeams(call, teams, size, member = {}) {
  const members = [];
  for (let team = 0; team < teams; team++) {
    const { name: project_id } = await call("team_create", { name: `t${team}` });
    for (let index = 0; index < size; index++) {
      const { name: to } = await call("team_member_add", { project_id, name: `m${index}`, ...member });
      members.push({ project_id, to });
    }
  }
  return members;
}
