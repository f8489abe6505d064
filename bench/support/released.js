import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";

const COMMIT = "7829e82";

/** The entry point of release 0.1.0. It is built once, from this repository's history, unless RELEASED names a built copy. */
export async function releasedMain() {
  const folder = process.env.RELEASED ?? `bench/peers/node_modules/.troupe-${COMMIT}`;
  const main = join(folder, "dist/main.js");
  if (existsSync(main)) return main;
  mkdirSync(folder, { recursive: true });
  await execa("git", ["archive", COMMIT]).pipe("tar", ["-x", "-C", folder]);
  for (const command of [["ci"], ["run", "build"]]) await execa("npm", command, { cwd: folder, stdio: "inherit" });
  return main;
}
