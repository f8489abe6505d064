// A disk of the test's own would take privileges to mount, and the machine's must never be filled. So each host is given a limit
// on the size of files, past which the system itself refuses its writes.

import { execa } from "execa";
import { processTable } from "../support/processes.ts";

/** How a host's log words a write that was refused. */
export const FULL_DISK = /disk (is|may be) full|EFBIG/;

const limitFiles = (pid, size, options) => execa("prlimit", ["--pid", String(pid), `--fsize=${size}:`], options);

async function descendantsOf(pids) {
  const table = await processTable();
  const family = new Set(pids);
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  return [...family].slice(pids.length);
}

/** While `meanwhile` runs, these processes, and those that they start, can write nothing past this many bytes into a file. */
export async function withFullDisk(pids, size, meanwhile) {
  await Promise.all(pids.map((pid) => limitFiles(pid, size)));
  await meanwhile();
  await Promise.all(pids.map((pid) => limitFiles(pid, "unlimited")));
  // A child keeps the limit that it was started under, and may pass it on during the first sweep. Some will have ended.
  for (let sweep = 0; sweep < 2; sweep++)
    await Promise.all((await descendantsOf(pids)).map((pid) => limitFiles(pid, "unlimited", { reject: false })));
}
