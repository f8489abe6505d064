// All follow first parents only, so on a graph's branch they name the merge that brought a change in.

import type { Git } from "./git.ts";

/** The commit that last changed a line of a file, and the line's text. Undefined if the file has no such line. */
export async function blameLine(git: Git, commit: string, path: string, line: number) {
  const how = ["--first-parent", "--porcelain", "--no-textconv", "--ignore-revs-file=", `-L${line},${line}`];
  const [, author, text] =
    /^(\w+) .*?\n\t([^\n]*)/s.exec((await git.ask(["blame", ...how, commit, "--", path])) ?? "") ?? [];
  return author ? { commit: author, text: text ?? "" } : undefined;
}

/** The commit that last changed a file, if one in the range did. */
export const lastChangeTo = async (git: Git, from: string, to: string, path: string) =>
  (await git.ask(["rev-list", "-1", "--first-parent", `${from}..${to}`, "--", path])) || undefined;

/** The commit in the range that removed or changed a line that was there at its start. */
export async function removalOf(git: Git, from: string, to: string, path: string, line: number) {
  const how = [
    "--reverse",
    "--first-parent",
    "--porcelain",
    "--no-textconv",
    "--ignore-revs-file=",
    `-L${line},${line}`,
  ];
  const [lastWithIt] = /^\w+/.exec((await git.ask(["blame", ...how, `${from}..${to}`, "--", path])) ?? "") ?? [];
  return lastWithIt && (await git.run(["rev-list", "--first-parent", `${lastWithIt}..${to}`])).split("\n").at(-1);
}
