// Runs the benchmarks one after another, or those that are named. It fails if any target is missed.

import { existsSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { execa, execaNode } from "execa";

const ALL = [
  "hops",
  "posting",
  "mcp-memory",
  "big-log",
  "idle",
  "busy",
  "crowd",
  "six-tasks",
  "sandbox",
  "cli",
  "prompts",
  "feature",
  "large-file",
  "event-loop",
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : ALL;

if (!existsSync("bench/peers/node_modules")) await execa("npm", ["install"], { cwd: "bench/peers", stdio: "inherit" });
console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  if ((await execaNode(`bench/${name}.js`, { stdio: "inherit", ipc: false, reject: false })).failed)
    process.exitCode = 1;
}
