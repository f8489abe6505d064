import { z } from "zod";
import * as field from "../../core/fields.ts";
import { skippedView } from "../../core/folder.ts";
import { findRepository } from "../../workspace/git/repository.ts";
import type { Scope } from "../kernel/context.ts";
import type { Steps } from "../kernel/operation.ts";
import { owner, ownerAndViewers, stepwiseOperation } from "../kernel/operation.ts";
import { allMembers } from "../teams/members.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import { importInbox, readInbox, rosterOf } from "./inbox-import.ts";
import { commitMirror, mirrorChanges, syncView } from "./mirror-commit.ts";
import { exportMirror, exportsOf, exportView } from "./mirror-export.ts";
import { readSquad } from "./squad-folder.ts";
import { adopt, adoptionView } from "./squad-import.ts";

const namesIn = async (scope: Scope) => (await allMembers(scope)).map(({ name }) => name);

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
  output: adoptionView.pick({ proposals: true, unchanged: true }).extend({ skipped: skippedView }),
  async run(steps) {
    const workspace = workspaceFolder(steps);
    const files = readInbox(workspace, rosterOf(await namesIn(steps)));
    return { ...(await steps.change((scope) => importInbox(scope, workspace, files))), skipped: workspace.skipped };
  },
});

/** Thrown to roll a dry run back. */
class Rehearsal extends Error {
  constructor(readonly adoption: z.output<typeof adoptionView>) {
    super("a dry run");
  }
}

export const squadImport = stepwiseOperation({
  name: "squad_import",
  description:
    "Adopt the workspace's whole .squad/ folder. Decisions and memories arrive as legacy, for review. It is safe to repeat.",
  allow: owner,
  input: z.object({ dry_run: z.boolean().default(false) }),
  output: adoptionView.extend({
    dryRun: z.boolean(),
    skipped: skippedView,
    ignored: z.array(z.string()).describe("Files and folders that Troupe has no use for."),
  }),
  async run(steps, { dry_run: dryRun }) {
    const workspace = workspaceFolder(steps);
    const squad = readSquad(workspace, await namesIn(steps), (await exportsOf(steps)).isOwn);
    const adoption = await steps
      .change(async (scope) => {
        const done = await adopt(scope, workspace, squad);
        if (dryRun) throw new Rehearsal(done);
        return done;
      })
      .catch((error) => (error instanceof Rehearsal ? error.adoption : Promise.reject(error)));
    return { ...adoption, dryRun, skipped: workspace.skipped, ignored: squad.ignored };
  },
});

const repositoryOf = (steps: Steps) =>
  findRepository({ ...steps.services, signal: steps.signal }, workspaceFolder(steps).root);

export const syncStatus = stepwiseOperation({
  name: "sync_status",
  description: "Show how .squad/ and .agentweaver/context/ differ from the last commit.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({}),
  output: syncView,
  run: async (steps) => mirrorChanges(await repositoryOf(steps)),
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
