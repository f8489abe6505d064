import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { batches } from "../../core/lists.ts";
import { clipMiddle, storable } from "../../core/text.ts";
import type { Git } from "./git.ts";

export const changesView = z.array(
  z.object({ path: z.string(), status: z.enum(["added", "modified", "deleted"]), diff: z.string() }),
);
export type Changes = z.output<typeof changesView>;

/** One path that differs between two trees, or between an index and the disk. */
export interface Difference {
  path: string;
  letter: string;
  /** After the change. */
  mode: string;
  before: string;
  after: string;
}

export const GITLINK = "160000";

const MiB = 1024 * 1024;
const SHOWN = { fileBytes: 2 * MiB, allBytes: 32 * MiB, characters: 200_000, filesACall: 100 };

const statuses: Record<string, Changes[number]["status"]> = { A: "added", D: "deleted" };

/** For paths that were read as `latin1`. */
export const asText = (bytes: string) => Buffer.from(bytes, "latin1").toString();
export const asBytes = (text: string) => Buffer.from(text).toString("latin1");

const RAW_ENTRY = /:\d+ (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/gy;

const parseRaw = (output: string): Difference[] =>
  [...output.matchAll(RAW_ENTRY)].map(([, mode = "", before = "", after = "", letter = "", path = ""]) => ({
    path,
    letter,
    mode,
    before,
    after,
  }));

/** Runs one of git's diff commands for its list of paths, which are `latin1`. */
export const differences = async (git: Git, command: string, ...args: string[]) =>
  parseRaw(
    await git.run([command, "--raw", "-r", "-z", "--no-renames", "--no-abbrev", ...args], { encoding: "latin1" }),
  );

async function objectSizes(git: Git, all: Difference[]): Promise<Map<string, number>> {
  const input = all.map(({ before, after }) => `${before}\n${after}\n`).join("");
  const found = (await git.run(["cat-file", "--batch-check"], { input })).matchAll(/^(\w+) blob (\d+)$/gm);
  return new Map([...found].map(([, id = "", size]) => [id, Number(size)]));
}

/** Git is told that every file is text, since attributes that a member wrote could hide a change as binary. */
async function patchesOf(git: Git, from: string, to: string, paths: string[]): Promise<Map<string, string>> {
  const how = ["-r", "-z", "--raw", "-p", "--text", "--no-renames", "--no-ext-diff", "--no-textconv"];
  const output = await git.run(
    ["diff-tree", ...how, "--ignore-submodules=none", from, to, "--", ...paths.map(asText)],
    {
      encoding: "latin1",
    },
  );
  const patches = output.slice(output.indexOf("\0\0diff --git ") + 2).split(/\n(?=diff --git )/);
  // A file that became a link is shown as a deletion and an addition.
  return new Map(
    parseRaw(output).map(({ path, letter }) => [path, patches.splice(0, letter === "T" ? 2 : 1).join("\n")]),
  );
}

const isBinary = (patch: string) => patch.includes("\0") && !isUtf8(Buffer.from(patch, "latin1"));

/** Each file that differs between two commits or trees, with its diff. A large or binary one is summarised. */
export async function changesBetween(git: Git, from: string, to: string): Promise<Changes> {
  const all = await differences(git, "diff-tree", "--ignore-submodules=none", from, to);
  if (all.length === 0) return [];
  const sizes = await objectSizes(git, all);
  const bytesOf = ({ before, after }: Difference) => [before, after].map((id) => sizes.get(id) ?? 0);

  let room = SHOWN.allBytes;
  const small = all.filter((difference) => {
    const size = Math.max(...bytesOf(difference));
    if (size > Math.min(SHOWN.fileBytes, room)) return false;
    room -= size;
    return true;
  });
  const diffs = new Map<string, string>();
  for (const some of batches(small, SHOWN.filesACall)) {
    const paths = some.map(({ path }) => path);
    for (const [path, patch] of await patchesOf(git, from, to, paths))
      diffs.set(path, isBinary(patch) ? "" : storable(clipMiddle(asText(patch), SHOWN.characters)));
  }

  return all.map((difference) => {
    const [path, diff] = [asText(difference.path), diffs.get(difference.path)];
    const [before, after] = bytesOf(difference).map((size) => size.toLocaleString("en"));
    const name = JSON.stringify(path).slice(1, -1);
    const why = diff === "" ? "Binary file" : "Too large to show";
    const summary = `diff --git a/${name} b/${name}\n${why}: ${before} bytes before, ${after} bytes after.`;
    return { path, status: statuses[difference.letter] ?? "modified", diff: diff || summary };
  });
}
