import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { skippedView } from "../../core/folder.ts";
import { digest } from "../../core/id.ts";
import { Semaphore } from "../../core/semaphore.ts";
import { storable } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import { renderMirror } from "./mirror-files.ts";

export const exportView = z.object({
  written: z.number(),
  unchanged: z.number(),
  removed: z.number(),
  skipped: skippedView,
});

/** A checkout on Windows changes line ends, and an editor the last one. Neither is an edit. */
const hashOf = (text: string) => digest(storable(text).replace(/\r\n?/g, "\n").trim());

/** The files that exports have written, and the test of whether one is still as it was written. */
export async function exportsOf({ tx, team }: TeamContext) {
  const rows = await tx.selectFrom("mirror_files").selectAll().where("team_id", "=", team.id).orderBy("path").execute();
  const hashes = new Map(rows.map(({ path, hash, earlier_hash }) => [path, [hash, earlier_hash]]));
  return {
    paths: new Set(hashes.keys()),
    isOwn: (path: string, text: string) => hashes.get(path)?.includes(hashOf(text)) ?? false,
  };
}

const oneAtATime = new Semaphore(1);

/** Writes the mirror. A file that somebody else wrote or edited is replaced or removed only if `mayReplace` says so. */
export const exportMirror = (steps: StepwiseContext, mayReplace: (path: string) => boolean) =>
  oneAtATime.run(() => writeMirror(steps, mayReplace));

async function writeMirror(
  steps: StepwiseContext,
  mayReplace: (path: string) => boolean,
): Promise<z.output<typeof exportView>> {
  const workspace = workspaceFolder(steps);
  const { files, paths, isOwn } = await steps.change(async (context) => ({
    files: await renderMirror(context),
    ...(await exportsOf(context)),
  }));
  const counts = { written: 0, unchanged: 0, removed: 0 };
  for (const path of new Set([...files.keys(), ...paths])) {
    const wanted = files.get(path);
    const look = () =>
      workspace.attempt(path, () => {
        const text = workspace.text(path);
        if (text === undefined) return { hash: null };
        if (isOwn(path, text) || mayReplace(path) || (wanted !== undefined && hashOf(wanted) === hashOf(text)))
          return { hash: hashOf(text) };
        throw new Refusal(
          "conflict",
          paths.has(path) ? "It has been edited since it was exported." : "Troupe did not write it.",
        );
      });
    const found = look();
    if (!found) continue;
    if (wanted === undefined) {
      if (found.hash)
        workspace.attempt(path, () => {
          workspace.remove(path);
          counts.removed++;
        });
      await steps.change(({ tx, team }) =>
        tx.deleteFrom("mirror_files").where("team_id", "=", team.id).where("path", "=", path).execute(),
      );
    } else if (found.hash === hashOf(wanted)) counts.unchanged++;
    else {
      // Noted first, so that after a crash the file is known as ours whether or not it was replaced.
      await steps.change((context) => noteExport(context, path, { hash: hashOf(wanted), earlier_hash: found.hash }));
      if (look())
        workspace.attempt(path, () => {
          workspace.write(path, wanted);
          counts.written++;
        });
    }
  }
  return { ...counts, skipped: workspace.skipped };
}

const noteExport = ({ tx, team }: TeamContext, path: string, hashes: { hash: string; earlier_hash: string | null }) =>
  tx
    .insertInto("mirror_files")
    .values({ team_id: team.id, path, ...hashes })
    .onConflict((conflict) => conflict.columns(["team_id", "path"]).doUpdateSet(hashes))
    .execute();
