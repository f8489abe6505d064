import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readPlainFile } from "../git/git-folders.ts";
import type { Layout } from "./layout.ts";
/** What the host can vouch for in a checkout, so that it need not do that again. It is kept where no member can write. */
export interface Preparation {
  /** The key of the setup that made the checkout's untracked files. */
  setupKey: string;
  /** Their paths, caches aside. */
  untracked?: string[];
  /** The check that a commit passed there, with no other files than those and its own. */
  passed?: { commit: string; check: string };
}

const fileIn = ({ state }: Layout) => join(state, "preparation.json");

/** Reads it and removes it. Whoever goes on to run a command there must put it back, so a failure or a crash leaves none. */
export async function takePreparation(layout: Layout): Promise<Preparation | undefined> {
  const text = readPlainFile(fileIn(layout))?.toString();
  await rm(fileIn(layout), { force: true });
  return text ? JSON.parse(text) : undefined;
}

export async function putPreparation(layout: Layout, preparation: Preparation): Promise<void> {
  await writeFile(`${fileIn(layout)}.draft`, JSON.stringify(preparation), { flush: true });
  await rename(`${fileIn(layout)}.draft`, fileIn(layout));
}
