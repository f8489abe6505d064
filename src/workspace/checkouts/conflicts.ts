import { batches } from "../../core/lists.ts";
import { asText, differences } from "../git/changes.ts";
import type { Git } from "../git/git.ts";
import type { CheckoutRecord } from "./record.ts";
import { BYTES } from "./snapshot.ts";

/** The paths of an index that a merge has left in conflict. */
export async function unmergedPaths(git: Git): Promise<string[]> {
  const entries = await git.list(["ls-files", "-z", "--unmerged"], BYTES);
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/**
 * The conflicts of a merge that a tree does not resolve. Git writes no markers in a binary file, in one with `-merge`, or
 * where one side deleted the file. It keeps one side, so handing that in untouched would drop the other's work.
 */
export async function unresolvedConflicts(git: Git, record: CheckoutRecord, tree: string, asItStands: boolean) {
  const conflicts = record.merge?.conflicts ?? [];
  if (conflicts.length === 0) return [];
  const changed = new Set((await differences(git, "diff-tree", record.tree, tree)).map(({ path }) => path));
  const marked = new Set<string>();
  for (const some of batches(conflicts.map(asText), 100)) {
    const found = await git.ask(["grep", "-l", "-z", "--text", "-E", "^(<{7,}|>{7,}) ", tree, "--", ...some], BYTES);
    for (const name of found?.split("\0") ?? []) marked.add(name.slice(tree.length + 1));
  }
  return conflicts.filter((path) => marked.has(path) || !(asItStands || changed.has(path))).map(asText);
}
