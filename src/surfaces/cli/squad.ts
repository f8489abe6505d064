import type { Command } from "commander";
import { Option } from "commander";
import { listOf, plural, someOf, typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { skippedInWords, teamHere } from "./cast.ts";
import { subcommand } from "./input.ts";
import { advise, diffInColour, oneLine, report, table } from "./terminal.ts";

function adoptionInWords(project: string, adoption: OutputOf<"squad_import">): string {
  const { dryRun, members, reservedNames, decisions, memories, proposals, skills, unchanged, ignored, skipped } =
    adoption;
  const counts = {
    Members: listOf(members),
    "Reserved names": listOf(reservedNames),
    Decisions: decisions,
    Memories: memories,
    Proposals: proposals,
    Skills: skills,
  };
  const review = `They reach no prompt until approved. See: troupe decision list ${typed(project)} --trust legacy`;
  return [
    table([dryRun ? "WOULD IMPORT" : "IMPORTED", ""], Object.entries(counts)),
    unchanged > 0 && `The team already has ${plural(unchanged, "record")} of the folder's.`,
    ignored.length > 0 && `Not used, and left in place: ${oneLine(listOf(ignored))}.`,
    ...skippedInWords(skipped),
    ...adoption.edits.map(({ id, about, diff, accepted }) =>
      accepted
        ? `Took the edit: ${oneLine(about)}.`
        : `\n${oneLine(about)} differs in the files:\n${diffInColour(diff)}To take that: troupe import ${typed(project)} --accept ${id}`,
    ),
    !dryRun && decisions + memories > 0 && `The decisions and memories are legacy. ${review}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function mirrorCommands(program: Command, connection: Connection): void {
  subcommand(program, "import [team]", "adopt the workspace's .squad/ folder")
    .addOption(new Option("--dry-run", "only say what would be imported").conflicts("inbox"))
    .option("--inbox", "only the files in .squad/decisions/inbox/")
    .addOption(
      new Option("--accept <ids...>", "take these edits, which an earlier import showed").conflicts([
        "inbox",
        "dryRun",
      ]),
    )
    .action(async (given, options) => {
      const project_id = await teamHere(connection, given);
      if (options.inbox) {
        return report(options, await connection.call("memory_import", { project_id }), ({ proposals, skipped }) =>
          [`Imported ${plural(proposals, "proposal")}.`, ...skippedInWords(skipped)].join("\n"),
        );
      }
      report(
        options,
        await connection.call("squad_import", { project_id, dry_run: options.dryRun, accept: options.accept }),
        (adoption) => adoptionInWords(project_id, adoption),
      );
    });

  subcommand(program, "export <team>", "mirror the team and its memory to .squad/")
    .option("--overwrite [paths...]", "also replace files that others wrote or edited: all, or these")
    .action(async (project_id, options) => {
      const done = await connection.call("memory_export", { project_id, overwrite: options.overwrite });
      report(options, done, ({ written, removed, unchanged, skipped, replaced }) =>
        [
          `Wrote ${plural(written, "file")} and removed ${removed}. ${unchanged} needed no change.`,
          ...replaced.map(
            ({ path, keptAt }) => `Replaced ${oneLine(path)}. What it held is kept in ${oneLine(keptAt)}`,
          ),
          ...skippedInWords(skipped),
        ].join("\n"),
      );
      if (done.skipped.length > 0 && !options.overwrite)
        advise(
          `To see what they hold that the team lacks: troupe import ${typed(project_id)} --dry-run. To replace them, add --overwrite.`,
        );
    });

  subcommand(program, "sync <team>", "show the uncommitted changes to the team's files, or commit them")
    .option("--commit <fingerprint>", "commit the changes that were shown, and nothing else")
    .option("--message <text>", "the commit's message")
    .action(async (project_id, options) => {
      if (options.commit) {
        const done = await connection.call("sync_commit", {
          project_id,
          fingerprint: options.commit,
          message: options.message,
        });
        return report(
          options,
          done,
          ({ commit, files }) => `Committed ${plural(files, "file")} as ${commit.slice(0, 10)}.`,
        );
      }
      const status = await connection.call("sync_status", { project_id });
      report(
        options,
        status,
        ({ changes }) => changes.map(({ diff }) => diffInColour(diff)).join("\n") || "Nothing to commit.",
      );
      if (status.behind.length > 0)
        advise(
          `These do not match the team's records: ${oneLine(someOf(status.behind, 5))}. To write them: troupe export ${typed(project_id)}`,
        );
      if (status.changes.length > 0)
        advise(`To commit these: troupe sync ${typed(project_id)} --commit ${status.fingerprint}`);
    });
}
