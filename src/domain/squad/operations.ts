import { z } from "zod";
import * as field from "../../core/fields.ts";
import { skippedView } from "../../core/folder.ts";
import { findRepository } from "../../workspace/git/repository.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import { owner, ownerAndViewers, stepwiseOperation } from "../kernel/operation.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import { squadImportView } from "./import-view.ts";
import { importInbox } from "./inbox-import.ts";
import { commitMirror, mirrorChanges, syncView } from "./mirror-commit.ts";
import { exportMirror, exportView, filesBehind } from "./mirror-export.ts";
import { loadInbox } from "./squad-reader.ts";

export const memoryExport = stepwiseOperation({
  name: "memory_export",
  description:
    "Mirror the team, its ledger, inbox and memory to .squad/ and .agentweaver/context/. Files that others wrote or edited are reported and left.",
  allow: owner,
  whenArchived: true,
  ownerArguments: ["overwrite"],
  input: z.object({
    overwrite: z
      .union([z.boolean(), z.array(z.string())])
      .default(false)
      .describe("Replace such files too: all, or those at these paths."),
  }),
  output: exportView,
  run: (steps, { overwrite }) =>
    exportMirror(steps, (path) => (Array.isArray(overwrite) ? overwrite.includes(path) : overwrite)),
});

export const memoryImport = stepwiseOperation({
  name: "memory_import",
  description: "Add the files in .squad/decisions/inbox/ that the inbox lacks, as pending proposals.",
  allow: owner,
  input: z.object({}),
  output: squadImportView.pick({ proposals: true, unchanged: true }).extend({ skipped: skippedView }),
  async run(steps) {
    const workspace = workspaceFolder(steps);
    const files = await loadInbox(steps, workspace);
    return { ...(await importInbox(steps.change, workspace, files)), skipped: workspace.skipped };
  },
});

const repositoryOf = (steps: StepwiseContext) =>
  findRepository({ ...steps.services, signal: steps.signal }, workspaceFolder(steps).root);

export const syncStatus = stepwiseOperation({
  name: "sync_status",
  description: "Show how .squad/ and .agentweaver/context/ differ from the last commit, and from the team's records.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({}),
  output: syncView.extend({
    behind: z.array(z.string()).describe("Files that do not match the team's records. memory_export writes them."),
  }),
  run: async (steps) => ({ ...(await mirrorChanges(await repositoryOf(steps))), behind: await filesBehind(steps) }),
});

export const syncCommit = stepwiseOperation({
  name: "sync_commit",
  description: "Commit the changes that sync_status showed, and nothing else.",
  allow: owner,
  whenArchived: true,
  input: z.object({ fingerprint: field.reference, message: field.text.max(2000).default("Update the team's files") }),
  output: z.object({ commit: z.string(), files: z.number() }),
  run: async (steps, { fingerprint, message }) => commitMirror(await repositoryOf(steps), fingerprint, message),
});
