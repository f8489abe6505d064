import { lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { Refusal, unlessRefused } from "../../core/errors.ts";
import { digest } from "../../core/id.ts";
import { textDiff } from "../../core/text-diff.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { checkUnchanged, forgetVersions, noteVersion } from "./file-versions.ts";
import { noSuchFile, path } from "./files.ts";
import { nestedGuide } from "./guides.ts";
import { onDisk, readText } from "./text-files.ts";
import { defineTool } from "./tool.ts";
import { confine, isGitFolder, type Workspace } from "./workspace-paths.ts";

/** A link is moved or deleted itself, so only the folder that holds it is followed. */
function entryAt(workspace: Workspace, given: string) {
  const written = resolve(workspace.root, given);
  const folder = confine(workspace, dirname(written), "write");
  const isLink = onDisk(given, () =>
    lstatSync(join(folder, basename(written)), { throwIfNoEntry: false }),
  )?.isSymbolicLink();
  const file =
    isLink && !isGitFolder(basename(written)) ? join(folder, basename(written)) : confine(workspace, given, "write");
  return { file, name: relative(workspace.root, file), stats: lstatSync(file, { throwIfNoEntry: false }) };
}

/** A folder could hold a repository, or work that its member has never seen, so that takes a command. */
async function takeFile(context: TeamContext, workspace: Workspace, given: string) {
  const entry = entryAt(workspace, given);
  const { file, name, stats } = entry;
  if (!stats) throw noSuchFile(given);
  if (stats.isDirectory()) throw new Refusal("invalid", `${name} is a folder. Name its files, or use a command.`);
  const text = stats.isFile() ? unlessRefused(() => readText(workspace, file))?.text : undefined;
  await checkUnchanged(context, workspace, file, text);
  return { ...entry, text, version: text === undefined ? `${stats.size} ${stats.mtimeMs}` : digest(text) };
}

type Taken = Awaited<ReturnType<typeof takeFile>>;

interface Move {
  tool: string;
  doing(taken: Taken): string;
  preview(taken: Taken): string;
  /** It runs under the team's lock. */
  make(context: TeamContext, taken: Taken): Promise<string>;
}

async function move(workspace: Workspace, given: string, { tool, doing, preview, make }: Move): Promise<string> {
  const { turn } = workspace;
  const shown =
    turn.input.member.permission === "safe"
      ? await turn.change((context) => takeFile(context, workspace, given))
      : undefined;
  if (shown) {
    const input = { path: shown.name, doing: doing(shown), version: shown.version };
    await turn.requireApproval({ tool, input, preview: preview(shown) }, doing(shown));
  }
  return turn.change(async (context) => {
    const taken = await takeFile(context, workspace, given);
    if (shown && shown.version !== taken.version)
      throw new Refusal("conflict", `${taken.name} changed while the operator was deciding.`);
    await forgetVersions(context, taken.file);
    return make(context, taken);
  });
}

export const deleteFile = defineTool({
  name: "delete_file",
  description: "Delete a file.",
  input: z.object({ path }),
  run: (workspace: Workspace, input) =>
    move(workspace, input.path, {
      tool: "delete_file",
      doing: ({ name }) => `delete ${name}`,
      preview: ({ name, text }) => (text ? textDiff(name, text, "") : name),
      async make(_, { file, name }) {
        onDisk(name, () => rmSync(file));
        return `Deleted ${name}.`;
      },
    }),
});

export const moveFile = defineTool({
  name: "move_file",
  description: "Move or rename a file.",
  input: z.object({ path, to: path }),
  run(workspace: Workspace, input) {
    const target = ({ file, stats: own }: Taken) => {
      const isFolder = input.to.endsWith("/") || entryAt(workspace, input.to).stats?.isDirectory();
      const entry = entryAt(workspace, isFolder ? join(input.to, basename(file)) : input.to);
      // Where letter case does not count, a change of case finds the file itself.
      if (entry.stats && entry.stats.ino !== own?.ino)
        throw new Refusal("conflict", `${entry.name} exists. Delete it first.`);
      return entry;
    };
    return move(workspace, input.path, {
      tool: "move_file",
      doing: (taken) => `move ${taken.name} to ${target(taken).name}`,
      preview: (taken) => `${taken.name} → ${target(taken).name}`,
      async make(context, taken) {
        const { file, name } = target(taken);
        onDisk(name, () => {
          mkdirSync(dirname(file), { recursive: true });
          renameSync(taken.file, file);
        });
        if (taken.text !== undefined) await noteVersion(context, workspace, file, taken.text, 1);
        return `Moved ${taken.name} to ${name}.${nestedGuide(workspace, file)}`;
      },
    });
  },
});
