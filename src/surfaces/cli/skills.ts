import type { Command } from "commander";
import { clip, listOf } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { skippedInWords } from "./cast.ts";
import { readTextFile, subcommand } from "./input.ts";
import { everyPage } from "./pages.ts";
import { oneLine, printable, report, table } from "./terminal.ts";

const skillTable = (skills: OutputOf<"skill_list">["items"]) =>
  skills.length === 0
    ? "No skills. Find the workspace's with: troupe skill scan"
    : table(
        ["SKILL", "MEMBERS", "DESCRIPTION"],
        skills.map(({ name, members, description }) => [name, listOf(members), clip(description, 100)]),
      );

export function skillCommands(program: Command, connection: Connection): void {
  const skill = program.command("skill").description("teach members from SKILL.md files");

  subcommand(skill, "scan <team>", "find or refresh the skills in the workspace").action(
    async (project_id, options) => {
      report(options, await connection.call("skill_scan", { project_id }), ({ found, skipped }) =>
        [found.length > 0 ? skillTable(found) : "No SKILL.md was found.", ...skippedInWords(skipped)].join("\n"),
      );
    },
  );

  subcommand(skill, "add <team> <file>", "add a SKILL.md from anywhere").action(async (project_id, file, options) => {
    report(options, await connection.call("skill_add", { project_id, content: await readTextFile(file) }), (added) =>
      [skillTable([added]), ...added.warnings.map(oneLine)].join("\n\n"),
    );
  });

  subcommand(skill, "list <team>", "list the skills, and who has each").action(async (project_id, options) => {
    report(options, await everyPage((page) => connection.call("skill_list", { project_id, ...page })), ({ items }) =>
      skillTable(items),
    );
  });

  subcommand(skill, "show <team> <skill>", "print a skill").action(async (project_id, name, options) => {
    report(
      options,
      await connection.call("skill_get", { project_id, name }),
      (shown) => `${skillTable([shown])}\n\n${printable(shown.body)}`,
    );
  });

  for (const [verb, description] of [
    ["assign", "give a member a skill"],
    ["unassign", "take it away"],
  ]) {
    subcommand(skill, `${verb} <team> <skill> <member>`, String(description)).action(
      async (project_id, name, member_name, options) => {
        report(
          options,
          await connection.call("skill_assign", { project_id, name, member_name, assigned: verb === "assign" }),
          (changed) => skillTable([changed]),
        );
      },
    );
  }

  subcommand(skill, "remove <team> <skill>", "remove a skill from the team").action(
    async (project_id, name, options) => {
      report(
        options,
        await connection.call("skill_remove", { project_id, name }),
        (removed) => `Removed ${oneLine(removed.name)}.`,
      );
    },
  );
}
