// Runs a host in the background, and starts it again if it is killed or crashes. Its arguments are the log, then Node's.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, renameSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const [log = "", ...args] = process.argv.slice(2);

const LARGEST_LOG_BYTES = 10 * 1024 * 1024;

/** A host that lasts less than this, so many times in a row, is not going to work. */
const QUICK = { ms: 30_000, times: 5 };

let isStopping = false;
let host: ReturnType<typeof spawn> | undefined;
process.on("SIGTERM", () => {
  isStopping = true;
  host?.kill();
});

for (let quickEnds = 0; !isStopping && quickEnds < QUICK.times && existsSync(log); ) {
  if (statSync(log).size > LARGEST_LOG_BYTES) renameSync(log, `${log}.old`);
  const [output, began] = [openSync(log, "a", 0o600), Date.now()];
  host = spawn(process.execPath, args, { stdio: ["ignore", output, output], windowsHide: true });
  closeSync(output);
  const [code] = await once(host, "exit");
  const isQuick = Date.now() - began < QUICK.ms;
  // It was asked to stop, or it refused to start, as when another host has the store.
  if (code === 0 || (code !== null && isQuick)) break;
  quickEnds = isQuick ? quickEnds + 1 : 0;
  await setTimeout(1000);
}
