import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, open, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { globby } from "globby";
import { newId } from "../../core/id.ts";
import { withScratch } from "../processes/scratch.ts";
import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

// The only way by which work enters the user's repository.

/** Each is taken only if its content has the hash that names it. */
async function importLargeFiles(from: Git, { folders }: Repository): Promise<void> {
  const source = join(from.place.gitDir, "lfs", "objects");
  if (!existsSync(source) || (await realpath(source)) !== source) return;
  for (const path of await globby("*/*/*", { cwd: source, followSymbolicLinks: false })) {
    const target = join(folders.commonDir, "lfs", "objects", path);
    if (!/^(\w\w)\/(\w\w)\/\1\2\w{60}$/.test(path) || existsSync(target)) continue;
    const [draft, hash] = [`${target}.${newId("troupe")}`, createHash("sha256")];
    await mkdir(dirname(target), { recursive: true });
    try {
      const content = createReadStream(join(source, path));
      await pipeline(
        content.on("data", (chunk) => hash.update(chunk)),
        createWriteStream(draft, { flush: true }),
      );
      if (hash.digest("hex") === basename(path)) await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
  }
}

/**
 * Copies a tree's objects from a private git folder, but for those of `known`, which the repository has. The repository's own
 * git hashes and checks each of them, and refuses a tree that is incomplete or that holds a path such as `.git`.
 */
export async function importTree(from: Git, repository: Repository, tree: string, known?: string): Promise<void> {
  await withScratch(async (scratch) => {
    const path = join(scratch, "pack");
    const [writing, reading] = [await open(path, "w"), await open(path, "r")];
    try {
      const input = `${tree}\n${known ? `^${known}^{tree}\n` : ""}`;
      await from.run(["pack-objects", "--revs", "--local", "--stdout", "-q"], { input, outputTo: writing.fd });
      await repository.writer.run(["unpack-objects", "--strict", "-q"], { input: reading.fd });
    } finally {
      await Promise.all([writing.close(), reading.close()]);
    }
  });
  await importLargeFiles(from, repository);
}
