import { join } from "node:path";
import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { Folder, skippedView } from "../../core/folder.ts";
import { newId } from "../../core/id.ts";
import { Semaphore } from "../../core/semaphore.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import { exportsOf, forgetExport, hashOfFile, noteExport } from "./exported-files.ts";
import { renderMirror } from "./mirror-files.ts";

export const exportView = z.object({
  written: z.number(),
  unchanged: z.number(),
  removed: z.number(),
  skipped: skippedView,
  replaced: z
    .array(z.object({ path: z.string(), keptAt: z.string() }))
    .describe("Files that somebody else wrote or edited, and where a copy of each is kept."),
});

const oneAtATime = new Semaphore(1);

/** Writes the mirror. A file that somebody else wrote or edited is replaced or removed only if `mayReplace` says so. */
export const exportMirror = (steps: StepwiseContext, mayReplace: (path: string) => boolean) =>
  oneAtATime.run(() => writeMirror(steps, mayReplace));

const EDITED = "It has been edited since it was exported.";

async function writeMirror(
  steps: StepwiseContext,
  mayReplace: (path: string) => boolean,
): Promise<z.output<typeof exportView>> {
  const workspace = workspaceFolder(steps);
  const [files, exported] = [await renderMirror(steps, workspace), await exportsOf(steps)];
  const copies = new Folder(join(steps.settings.home, "replaced", newId("export")), workspace.limits);
  const done: z.output<typeof exportView> = {
    written: 0,
    unchanged: 0,
    removed: 0,
    replaced: [],
    skipped: workspace.skipped,
  };
  for (const path of new Set([...files.keys(), ...exported.keys()])) {
    const wanted = files.get(path);
    const hash = wanted && hashOfFile(wanted);
    const look = () =>
      workspace.attempt(path, () => {
        const text = workspace.text(path);
        const found = text === undefined ? null : hashOfFile(text);
        if (found === null || found === hash || exported.get(path)?.includes(found)) return { found };
        if (!mayReplace(path)) throw new Refusal("conflict", exported.has(path) ? EDITED : "Troupe did not write it.");
        return { found, foreignText: text };
      });
    const before = look();
    if (!before) continue;
    if (before.found === hash) {
      done.unchanged++;
      continue;
    }
    // Noted first, so that after a crash the file is known as ours whether or not it was replaced.
    if (hash)
      await steps.change((context) =>
        noteExport(context, path, hash, before.foreignText === undefined ? before.found : null),
      );
    const now = look();
    if (!now) continue;
    workspace.attempt(path, () => {
      if (now.foreignText !== undefined) {
        copies.write(path, now.foreignText);
        done.replaced.push({ path, keptAt: join(copies.root, path) });
      }
      if (wanted !== undefined) workspace.write(path, wanted);
      else if (now.found) workspace.remove(path);
      if (wanted !== undefined || now.found) done[wanted === undefined ? "removed" : "written"]++;
    });
    if (!hash) await steps.change((context) => forgetExport(context, path));
  }
  return done;
}

/** The files that are not as an export would leave them: missing, out of date, or edited. */
export async function filesBehind(context: TeamContext): Promise<string[]> {
  const workspace = workspaceFolder(context);
  const files = await renderMirror(context, workspace);
  const hashOrNone = (text: string | undefined) => (text === undefined ? undefined : hashOfFile(text));
  return [...new Set([...files.keys(), ...(await exportsOf(context)).keys()])].filter(
    (path) => hashOrNone(workspace.read(path, String)) !== hashOrNone(files.get(path)),
  );
}
