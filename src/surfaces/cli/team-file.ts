import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option, type OptionValues } from "commander";
import { Refusal } from "../../core/errors.ts";
import { shippedPath } from "../../core/package.ts";
import { ancestorsOf, isWithin, repositoryAround } from "../../core/paths.ts";
import { TEAM_FILE } from "../../core/vocabulary.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { readTextFile, subcommand } from "./input.ts";
import { confirm, isInteractive } from "./prompts.ts";
import { advise, diffInColour, oneLine, paint, printable, report } from "./terminal.ts";

type Applied = OutputOf<"team_apply">;

/** The nearest folder that has a team's file, up to the top of the repository. Else that top. */
export function projectFolder(): string {
  const here = process.cwd();
  const top = repositoryAround(here) ?? here;
  return (
    [here, ...ancestorsOf(here)].find((folder) => isWithin(top, folder) && existsSync(join(folder, TEAM_FILE))) ?? top
  );
}

function changesInWords({ name, isNew, changes }: Applied): string {
  const lines = (widens: boolean) =>
    changes
      .filter((change) => change.widens === widens)
      .map(
        ({ text, diff }) =>
          `  ${oneLine(text)}${diff ? `\n${diffInColour(diff.slice(diff.indexOf("@@")).trimEnd()).replace(/^/gm, "      ")}` : ""}`,
      )
      .join("\n");
  return [
    paint("bold", isNew ? `Make the team ${name}` : `Change the team ${name}`),
    lines(false),
    lines(true) &&
      `\n${paint("yellow", "These let members do or spend more, or cannot be undone. Members can edit the file, so read them:")}\n${lines(true)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Shows the difference, asks unless told not to, and applies exactly what was shown. */
export async function applyTeamFile(
  connection: Connection,
  options: OptionValues,
  say: (text: string) => void,
): Promise<Applied> {
  const request = { workspace: projectFolder(), name: options.name };
  const plan = await connection.call("team_apply", { ...request, dry_run: true });
  say(plan.changes.length > 0 ? changesInWords(plan) : `${plan.name} matches ${TEAM_FILE}.`);
  if (plan.changes.length === 0 || options.dryRun) return plan;
  if (!options.yes && !(isInteractive() && (await confirm("\nApply these?"))))
    throw new Refusal("conflict", `\nNothing was changed.${isInteractive() ? "" : " To apply these, add --yes."}`);
  const applied = await connection.call("team_apply", { ...request, fingerprint: plan.fingerprint });
  say(`\n${applied.name} now matches ${TEAM_FILE}.`);
  return applied;
}

export function applyCommand(program: Command, connection: Connection): void {
  subcommand(program, "apply", `make the team match ${TEAM_FILE}; it shows the difference first`)
    .option("-y, --yes", "do not ask")
    .option("--dry-run", "only show the difference")
    .option("--name <name>", "call the team this, if the file's name is taken on this host")
    .option("--schema", "only print the file's JSON Schema, for an editor")
    .action(async (options) => {
      if (options.schema) return console.log(await readTextFile(shippedPath("troupe.schema.json")));
      const applied = await applyTeamFile(connection, options, options.json ? advise : console.log);
      if (options.json) report(options, applied, String);
    });
}

export function teamFileCommand(team: Command, connection: Connection): void {
  subcommand(team, "file <team>", `print a team as a ${TEAM_FILE}`)
    .option("--save", "save it in the workspace instead")
    .addOption(new Option("--force", "even if a different file is there").implies({ save: true }))
    .action(async (project_id, options) => {
      const written = await connection.call("team_file", { project_id, save: options.save, overwrite: options.force });
      report(options, written, ({ path, content }) => (path ? `Wrote ${path}.` : printable(content.trimEnd())));
      for (const note of written.notes) advise(oneLine(note));
    });
}
