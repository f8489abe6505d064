import { relative } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../../core/atomic-write.ts";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { checkSize, pastLimit } from "../../core/limits.ts";
import { linesOf, occurrences, replaceAt, spelledLike, withoutBom } from "../../core/line-endings.ts";
import { clip, plural } from "../../core/text.ts";
import { textDiff } from "../../core/text-diff.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { nestedGuide } from "./guides.ts";
import { onDisk, readText } from "./text-files.ts";
import { defineTool, RESULT_CHARACTERS } from "./tool.ts";
import { confine, type Workspace } from "./workspace-paths.ts";

const path = z.string().min(1).max(4096);

const noSuchFile = (name: string) => new Refusal("not-found", `There is no file ${name}. Look for it with find_files.`);

async function noteVersion(
  { tx, team }: TeamContext,
  { turn }: Workspace,
  file: string,
  content: string,
  wrote: 0 | 1,
) {
  const hash = digest(content);
  await tx
    .insertInto("file_versions")
    .values({ team_id: team.id, path: file, member: turn.actor.name, hash, wrote })
    .onConflict((conflict) =>
      conflict.columns(["team_id", "path", "member"]).doUpdateSet(wrote ? { hash, wrote } : { hash }),
    )
    .execute();
}

/** Members share a workspace, so nobody may write over a change that they have not seen. */
async function checkUnchanged(
  { tx, team }: TeamContext,
  { turn, root }: Workspace,
  file: string,
  content: string | undefined,
) {
  if (content === undefined) return;
  const versions = await tx
    .selectFrom("file_versions")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("path", "=", file)
    .execute();
  const own = versions.find((version) => version.member === turn.actor.name);
  const writer = versions.find((version) => version.wrote);
  if (own ? own.hash === digest(content) : !writer) return;
  const what = own ? "has changed since you read it" : `was written by ${writer?.member}`;
  throw new Refusal("conflict", `${relative(root, file)} ${what}. Read it, then make your change again.`);
}

async function change(
  workspace: Workspace,
  tool: string,
  input: { path: string },
  edit: (before: string | undefined) => string,
) {
  const { turn, root } = workspace;
  const plan = async (context: TeamContext) => {
    const file = confine(workspace, input.path, "write");
    const { text: before, isUtf8 = true } = readText(workspace, file) ?? {};
    if (!isUtf8) throw new Refusal("invalid", `${input.path} is not UTF-8, so this would damage it. Use a command.`);
    await checkUnchanged(context, workspace, file, before);
    const after = edit(before);
    checkSize(context.settings.limits, "file", "The new content", after);
    return { file, name: relative(root, file), before, after };
  };

  let approvedBefore: { before: string | undefined } | undefined;
  if (turn.input.member.permission === "safe") {
    const { name, before, after } = await turn.change(plan);
    const exactly = { tool, path: name, before: digest(before ?? ""), after: digest(after) };
    await turn.requireApproval(
      { tool, input: exactly, preview: textDiff(name, before ?? "", after) },
      `${before === undefined ? "create" : "change"} ${name}`,
    );
    approvedBefore = { before };
  }

  // Under the team's lock, no teammate's edit can come between the check and the write.
  return turn.change(async (context) => {
    const { file, name, before, after } = await plan(context);
    if (approvedBefore && approvedBefore.before !== before) {
      throw new Refusal(
        "conflict",
        `${name} changed while the operator was deciding. Read it, then make your change again.`,
      );
    }
    onDisk(name, () => writeAtomically(file, after));
    await noteVersion(context, workspace, file, after, 1);
    return `${before === undefined ? "Created" : "Changed"} ${name}.${nestedGuide(workspace, file)}`;
  });
}

export const readFile = defineTool({
  name: "read_file",
  description: "Read a text file in the workspace.",
  input: z.object({ path, from_line: z.number().int().min(1).optional(), lines: z.number().int().min(1).optional() }),
  async run(workspace: Workspace, { path, from_line = 1, lines = Infinity }) {
    const file = confine(workspace, path, "read");
    const { text: content, isUtf8 } = readText(workspace, file) ?? {};
    if (content === undefined) throw noSuchFile(path);
    await workspace.turn.change((context) => noteVersion(context, workspace, file, content, 0));

    const all = linesOf(withoutBom(content));
    const notes =
      (isUtf8 ? "" : "\n[Some bytes are not UTF-8, and are shown as \ufffd.]") + nestedGuide(workspace, file);
    const most = Math.min(
      RESULT_CHARACTERS,
      Math.max(workspace.turn.resultRoom - Buffer.byteLength(notes) - 200, 1000),
    );
    let room = most;
    const shown = all.slice(from_line - 1, from_line - 1 + lines).filter((line, index) => {
      room -= Buffer.byteLength(line);
      return index === 0 || room >= 0;
    });
    const next = from_line + shown.length;
    const more = next <= all.length ? `\n[${plural(all.length, "line")} in all. Go on with from_line ${next}.]` : "";
    const nothing = `[Nothing there: the file has ${plural(content ? all.length : 0, "line")}.]`;
    const text = shown.join("");
    const cut = text.length > most ? "\n[This line is cut. Reach the rest with search_files or a command.]" : "";
    return (clip(text, most) + cut + more || nothing) + notes;
  },
});

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of it.",
  input: z.object({ path, content: z.string() }),
  run: (workspace: Workspace, input) =>
    change(workspace, "write_file", input, (before) => spelledLike(before ?? "", input.content)),
});

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace old_text, which must occur exactly once unless `all` is set.",
  input: z.object({ path, old_text: z.string().min(1), new_text: z.string(), all: z.boolean().optional() }),
  run: (workspace: Workspace, input) =>
    change(workspace, "edit_file", input, (before) => {
      if (before === undefined) throw noSuchFile(input.path);
      const places = occurrences(before, withoutBom(input.old_text));
      const found = places.length;
      if (found === 0)
        throw new Refusal("invalid", "old_text is not in the file. Copy it exactly, with its indentation.");
      if (found > 1 && !input.all)
        throw new Refusal("invalid", `old_text occurs ${found} times. Include more of its surroundings.`);
      const { limits } = workspace.turn.runtime.settings;
      if (found * input.new_text.length > limits.file) throw pastLimit(limits, "file", "The new content");
      const after = replaceAt(before, places, withoutBom(input.new_text));
      if (after === before)
        throw new Refusal("invalid", "That changes nothing. To change line endings, use a command.");
      return after;
    }),
});
