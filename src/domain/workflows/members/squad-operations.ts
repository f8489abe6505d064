import { z } from "zod";
import * as field from "../../../core/fields.ts";
import { skippedView } from "../../../core/folder.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { owner, stepwiseOperation } from "../../kernel/operation.ts";
import type { SliceRunner } from "../../kernel/slices.ts";
import { squadImportView } from "../../squad/import-view.ts";
import { loadSquad } from "../../squad/squad-reader.ts";
import { workspaceFolder } from "../../teams/workspace.ts";
import { editView, releaseEditedFiles, reviewEdits } from "./squad-edits.ts";
import { importSquad } from "./squad-import.ts";

export const squadImport = stepwiseOperation({
  name: "squad_import",
  description:
    "Adopt the workspace's whole .squad/ folder. Decisions and memories arrive as legacy, for review. Hand edits are offered. It is safe to repeat.",
  allow: owner,
  input: z.object({
    dry_run: z.boolean().default(false),
    accept: field.list.default([]).describe("The ids of those `edits` that are to be taken."),
  }),
  output: squadImportView.extend({
    dryRun: z.boolean(),
    edits: z
      .array(editView)
      .describe("Where the files differ from charters, decisions and memories that the team has."),
    skipped: skippedView,
    ignored: z.array(z.string()).describe("Files and folders that Troupe has no use for."),
  }),
  async run(steps, { dry_run: dryRun, accept }) {
    const workspace = workspaceFolder(steps);
    const squad = await loadSquad(steps, workspace);
    const transaction = dryRun ? rollingBack(steps) : steps.change;
    const edits = await reviewEdits(transaction, squad, dryRun ? [] : accept);
    for (const id of accept.filter((wanted) => !edits.some((edit) => edit.id === wanted)))
      workspace.skip(
        ".squad",
        `The edit ${id} was not taken, because the file or the record has changed since it was shown.`,
      );
    const adoption = await importSquad(transaction, workspace, squad);
    await transaction((context) => releaseEditedFiles(context, squad, edits));
    return { ...adoption, dryRun, edits, skipped: workspace.skipped, ignored: squad.ignored };
  },
});

const ROLL_BACK = new Error("A dry run keeps nothing.");

const rollingBack =
  ({ change }: StepwiseContext): SliceRunner =>
  (slice) =>
    change((context) => slice(context).then(() => Promise.reject(ROLL_BACK))).catch((error) =>
      error === ROLL_BACK ? undefined : Promise.reject(error),
    );
