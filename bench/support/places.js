import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const made = [];
process.on("exit", () => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

export function scratchFolder() {
  made.push(mkdtempSync(join(tmpdir(), "troupe-bench-")));
  return made.at(-1);
}

export const bytesIn = (folder) =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

export const TOKEN = "dummy-owner-token";

/** A host's whole environment: nothing of this machine's but PATH. */
export const freshEnvironment = (more) => ({
  PATH: process.env.PATH,
  HOME: scratchFolder(),
  TROUPE_HOME: scratchFolder(),
  TROUPE_TOKEN: TOKEN,
  ...more,
});
