import { z } from "zod";
import { skippedView } from "../../../core/folder.ts";
import { owner, stepwiseOperation } from "../../kernel/operation.ts";
import { squadImportView } from "../../squad/import-view.ts";
import { exportsOf } from "../../squad/mirror-export.ts";
import { readSquad } from "../../squad/squad-folder.ts";
import { allMemberNames } from "../../teams/members.ts";
import { workspaceFolder } from "../../teams/workspace.ts";
import { importSquad } from "./squad-import.ts";

export const squadImport = stepwiseOperation({
  name: "squad_import",
  description:
    "Adopt the workspace's whole .squad/ folder. Decisions and memories arrive as legacy, for review. It is safe to repeat.",
  allow: owner,
  input: z.object({ dry_run: z.boolean().default(false) }),
  output: squadImportView.extend({
    dryRun: z.boolean(),
    skipped: skippedView,
    ignored: z.array(z.string()).describe("Files and folders that Troupe has no use for."),
  }),
  async run(steps, { dry_run: dryRun }) {
    const workspace = workspaceFolder(steps);
    const squad = readSquad(workspace, await allMemberNames(steps), (await exportsOf(steps)).isOwn);
    const adoption = await steps
      .change(async (context) => {
        const done = await importSquad(context, workspace, squad);
        if (dryRun) throw new DryRunRollback(done);
        return done;
      })
      .catch((error) => (error instanceof DryRunRollback ? error.adoption : Promise.reject(error)));
    return { ...adoption, dryRun, skipped: workspace.skipped, ignored: squad.ignored };
  },
});

/** Thrown to roll a dry run back. */
class DryRunRollback extends Error {
  constructor(readonly adoption: z.output<typeof squadImportView>) {
    super("a dry run");
  }
}
