import { posix } from "node:path";
import { z } from "zod";
import * as field from "../../../core/fields.ts";
import { clip, indented, quote } from "../../../core/text.ts";
import { blameLine, lastChangeTo, removalOf } from "../../../workspace/git/authorship.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { activeMembers } from "../../teams/members.ts";
import type { Graph, Node } from "../graphs/graphs.ts";
import { asNode, changingNodes } from "../graphs/graphs.ts";
import type { Span } from "./graph-changes.ts";

export const lineComment = z.strictObject({
  path: field.text.max(4096).describe("As graph_diff gives it."),
  line: field.count.describe("In the file as the graph leaves it, unless `side` says otherwise."),
  side: z.enum(["new", "old"]).default("new").describe("`old` is for a line that the graph removed."),
  text: field.text.max(20_000),
});

/** `commit` is the one whose lines it counts, if that is not the head. */
export type LineComment = z.output<typeof lineComment> & { commit?: string };

/** The merged tasks that changed something, the latest first. */
export async function authorsIn(context: TeamContext, graph: Graph): Promise<Node[]> {
  return (await changingNodes(context, graph).selectAll().orderBy("updated_at", "desc").orderBy("id", "desc").execute())
    .map(asNode)
    .filter(({ merges }) => !merges);
}

/**
 * Finds the task that wrote or removed a line, else the last that changed its file, and words the comment for that one's member.
 * `prefix` is the workspace's path in the repository, which a member's paths start from, and which the comment's may too.
 */
export async function traceComment(
  { repository: { git }, base, head }: Span,
  prefix: string,
  authors: Node[],
  comment: LineComment,
) {
  const { line, side, text } = comment;
  const version = side === "old" ? base : (comment.commit ?? head);
  const isFromWorkspace =
    prefix &&
    !(await git.resolve(`${version}:${comment.path}`)) &&
    (await git.resolve(`${version}:${prefix}${comment.path}`));
  const path = isFromWorkspace ? prefix + comment.path : comment.path;
  const blamed = await blameLine(git, version, path, line);
  const lastChange = await lastChangeTo(git, base, head, path);
  const cause = side === "old" ? await removalOf(git, base, head, path, line) : blamed?.commit;
  const author = [cause, lastChange].map((commit) => authors.find(({ merged }) => merged === commit)).find(Boolean);
  const where = `On ${quote(posix.relative(`/${prefix}`, `/${path}`))}, line ${line}${side === "old" ? " as it was before" : ""}`;
  return {
    author,
    // A file that is empty or deleted has no lines, and takes a comment on its first.
    isFound: blamed !== undefined || (lastChange !== undefined && line === 1),
    words: `${where}${blamed ? `, which reads ${quote(clip(blamed.text.trim(), 300))}` : ""}:\n${indented(text)}`,
  };
}

/** The assignee and the reviewer for more work on a task: its own, if they are still in the team. */
export async function sameHands(context: TeamContext, node: Node | undefined) {
  const present = new Set((await activeMembers(context)).map(({ name }) => name));
  const ifPresent = (name?: string | null) => (name && present.has(name) ? name : undefined);
  return { assignee: ifPresent(node?.owner), reviewer: ifPresent(node?.reviewer) };
}
