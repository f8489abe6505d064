import { relative } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../../core/atomic-write.ts";
import { Refusal } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { checkSize, pastLimit } from "../../core/limits.ts";
import { linesOf, occurrences, replaceAt, spelledLike, withoutBom } from "../../core/line-endings.ts";
import { clip, listOf, plural } from "../../core/text.ts";
import { textDiff } from "../../core/text-diff.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import type { Turn } from "../turns/turn.ts";
import { checkUnchanged, noteVersion } from "./file-versions.ts";
import { nestedGuide } from "./guides.ts";
import { onDisk, readMedia, readText } from "./text-files.ts";
import { defineTool, RESULT_CHARACTERS } from "./tool.ts";
import { confine, type Workspace } from "./workspace-paths.ts";

export const path = z.string().min(1).max(4096);

export const noSuchFile = (name: string) =>
  new Refusal("not-found", `There is no file ${name}. Look for it with find_files.`);

interface Edit {
  path: string;
  apply(before: string | undefined): string;
}

interface Change {
  file: string;
  name: string;
  before: string | undefined;
  after: string;
}

/** What the edits would do, a file at a time. Those of one file build on each other. */
async function plan(context: TeamContext, workspace: Workspace, edits: Edit[]): Promise<Change[]> {
  const changes = new Map<string, Change>();
  for (const { path, apply } of edits) {
    const file = confine(workspace, path, "write");
    const earlier = changes.get(file);
    const { text: before, isUtf8 = true } = earlier ? { text: earlier.before } : (readText(workspace, file) ?? {});
    if (!isUtf8) throw new Refusal("invalid", `${path} is not UTF-8, so this would damage it. Use a command.`);
    if (!earlier) await checkUnchanged(context, workspace, file, before);
    const after = apply(earlier ? earlier.after : before);
    checkSize(context.settings.limits, "file", "The new content", after);
    changes.set(file, { file, name: relative(workspace.root, file), before, after });
  }
  return [...changes.values()];
}

async function askToChange(turn: Turn, tool: string, changes: Change[]): Promise<void> {
  const each = changes.map(({ name, before, after }) => ({
    tool,
    path: name,
    before: digest(before ?? ""),
    after: digest(after),
  }));
  const [first, second] = each;
  const preview = changes.map(({ name, before, after }) => textDiff(name, before ?? "", after)).join("\n");
  const doing = changes.map(({ name, before }) => `${before === undefined ? "create" : "change"} ${name}`);
  await turn.requireApproval(
    { tool, input: first && !second ? first : { tool, changes: each }, preview },
    listOf(doing),
  );
}

/** No file is written unless every edit fits. */
async function change(workspace: Workspace, tool: string, edits: Edit[]): Promise<string> {
  const { turn } = workspace;
  const approved =
    turn.input.member.permission === "safe"
      ? await turn.change((context) => plan(context, workspace, edits))
      : undefined;
  if (approved) await askToChange(turn, tool, approved);

  // Under the team's lock, no teammate's edit can come between the check and the write.
  return turn.change(async (context) => {
    const changes = await plan(context, workspace, edits);
    const moved = approved && changes.find(({ before }, index) => before !== approved[index]?.before);
    if (moved)
      throw new Refusal(
        "conflict",
        `${moved.name} changed while the operator was deciding. Read it, then make your change again.`,
      );
    writeAll(changes);
    const lines = [];
    for (const { file, name, before, after } of changes) {
      await noteVersion(context, workspace, file, after, 1);
      lines.push(`${before === undefined ? "Created" : "Changed"} ${name}.${nestedGuide(workspace, file)}`);
    }
    return lines.join("\n");
  });
}

/** If the system refuses one file, those before it are put back. */
function writeAll([first, ...rest]: Change[]): void {
  if (!first) return;
  onDisk(first.name, () => writeAtomically(first.file, first.after));
  try {
    writeAll(rest);
  } catch (error) {
    writeAtomically(first.file, first.before ?? "");
    throw error;
  }
}

export const readFile = defineTool({
  name: "read_file",
  description: "Read a text file or an image.",
  input: z.object({ path, from_line: z.number().int().min(1).optional(), lines: z.number().int().min(1).optional() }),
  async run(workspace: Workspace, { path, from_line = 1, lines = Infinity }) {
    const file = confine(workspace, path, "read");
    const picture = readMedia(workspace, file);
    if (picture) return picture;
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
    change(workspace, "write_file", [
      { path: input.path, apply: (before) => spelledLike(before ?? "", input.content) },
    ]),
});

const replacement = z.object({ path, old_text: z.string().min(1), new_text: z.string(), all: z.boolean().optional() });

function replaced({ turn }: Workspace, input: z.output<typeof replacement>, before: string | undefined): string {
  if (before === undefined) throw noSuchFile(input.path);
  const places = occurrences(before, withoutBom(input.old_text));
  const found = places.length;
  if (found === 0) throw new Refusal("invalid", "old_text is not in the file. Copy it exactly, with its indentation.");
  if (found > 1 && !input.all)
    throw new Refusal("invalid", `old_text occurs ${found} times. Include more of its surroundings.`);
  const { limits } = turn.runtime.settings;
  if (found * input.new_text.length > limits.file) throw pastLimit(limits, "file", "The new content");
  const after = replaceAt(before, places, withoutBom(input.new_text));
  if (after === before) throw new Refusal("invalid", "That changes nothing. To change line endings, use a command.");
  return after;
}

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace old_text, which must occur once unless `all` is set. Put any further edits in `more`: all are made, or none.",
  input: replacement.extend({
    more: z
      .array(replacement.partial({ path: true }))
      .max(100)
      .optional(),
  }),
  run(workspace: Workspace, { more = [], ...first }) {
    const edits = [first, ...more].map(
      ({ path = first.path, ...rest }, index): Edit => ({
        path,
        apply(before) {
          try {
            return replaced(workspace, { ...rest, path }, before);
          } catch (error) {
            if (more.length === 0 || !(error instanceof Refusal)) throw error;
            throw new Refusal(error.code, `Edit ${index + 1}, in ${path}: ${error.message} No edit was made.`).because(
              error,
            );
          }
        },
      }),
    );
    return change(workspace, "edit_file", edits);
  },
});
