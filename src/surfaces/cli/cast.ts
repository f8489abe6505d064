import { basename } from "node:path";
import type { Command, OptionValues } from "commander";
import { Option } from "commander";
import { Refusal } from "../../core/errors.ts";
import type { Skipped } from "../../core/folder.ts";
import { repositoryAround } from "../../core/paths.ts";
import { listOf, nameKey, slugify, typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { number, subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { advise, oneLine, paint, report, table } from "./terminal.ts";

type Proposal = OutputOf<"cast_get">;

function proposalInWords({
  universe,
  members,
  rationale,
  warnings,
  needsIntent,
  intent,
  wouldRetire,
}: Proposal): string {
  const retiring = needsIntent && intent !== "augment" && `A recast would retire: ${listOf(wouldRetire)}.`;
  return [
    table(
      ["NAME", "ROLE", "WHY"],
      members.map(({ name, roleTitle, justification, summary }) => [name, roleTitle, justification ?? summary]),
    ),
    rationale && oneLine(rationale),
    [`Names are from ${oneLine(universe)}.`, retiring].filter(Boolean).join(" "),
    ...warnings.map((warning) => paint("yellow", oneLine(warning))),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function castInWords(cast: OutputOf<"team_cast">): string {
  if (!cast.confirmed) return proposalInWords(cast);
  const members = cast.members.filter(({ status, isSystem }) => status === "active" && !isSystem);
  return [
    table(
      ["MEMBER", "ROLE", "BACKEND", "PERMISSION"],
      members.map((it) => [it.name, it.roleTitle, it.backend, it.permission]),
    ),
    ...cast.warnings.map((warning) => paint("yellow", oneLine(warning))),
    `${cast.name} is cast. Give it work with: troupe team post ${typed(cast.name)} TEXT`,
  ].join("\n\n");
}

/** The named team, else the one that works in the current repository. If there is none yet, an empty one is made. */
export async function teamHere(connection: Connection, given: string | undefined): Promise<string> {
  const workspace = repositoryAround(process.cwd());
  const { items } = await everyPage((page) => connection.call("team_list", page));
  const found = items.filter((team) =>
    given
      ? team.id === given || nameKey(team.name) === nameKey(given)
      : team.workspace === (workspace ?? process.cwd()),
  );
  if (found.length > 1)
    throw new Refusal("invalid", `Several teams work here. Name one: ${listOf(found.map(({ name }) => name))}.`);
  if (found[0]) return found[0].name;
  const folder = workspace ?? process.cwd();
  const { name } = await connection.call("team_create", {
    name: given ?? slugify(basename(folder)),
    workspace: folder,
  });
  advise(`Created the team ${name}, working in ${folder}.`);
  return name;
}

export function castCommand(team: Command, connection: Connection): void {
  subcommand(team, "cast [team] [goal...]", "propose a team for a goal, or by looking at the repository")
    .option("--scenario <id>", "a ready-made team; see: troupe catalog scenarios")
    .option("--roles <list>", "exactly these roles, or with a goal at least these; see: troupe catalog roles")
    .option("--analyze", "look at the repository, even with a goal or roles")
    .option("--size <count>", "how many members", number)
    .option("--universe <id>", "where names come from; see: troupe catalog universes")
    .option("--seed <text>", "another seed gives other names")
    .addOption(new Option("--augment", "add to the members that the team has").conflicts("recast"))
    .option("--recast", "keep the members whose role stays, and retire the rest")
    .option("--backend <name>", "what runs the new members")
    .option("--model <provider/id>", "their model")
    .option("--permission <level>", "safe, edits, or auto (recommended), which also runs sandboxed commands unasked")
    .option("--proposal <id>", "go on with an earlier proposal")
    .option("--remove <names>", "drop these members from it")
    .option("--confirm", "cast the team now")
    .action(async (given, words, options) => {
      const project_id = await teamHere(connection, given);
      const { backend, model: model_id, permission, confirm, proposal: proposal_id, remove, roles } = options;
      const intent = options.augment ? "augment" : options.recast ? "recast" : undefined;
      const terms = { project_id, intent, backend, model_id, permission } as const;
      const { scenario: scenario_id, size: team_size, universe, seed } = options;
      const request = {
        ...terms,
        scenario_id,
        role_ids: roles,
        team_size,
        universe,
        seed,
        goal: await wordsOrInput(words),
      };
      let cast: OutputOf<"team_cast"> = proposal_id
        ? await connection.call("cast_amend", { project_id, proposal_id, remove, add_role_ids: roles, intent })
        : await connection.call("team_cast", { ...request, mode: options.analyze ? "analysis" : undefined });
      if (confirm) cast = await connection.call("team_cast", { ...terms, confirm_proposal_id: cast.proposalId });
      report(options, cast, castInWords);
      if (cast.confirmed) return;
      const choice = cast.needsIntent && !cast.intent ? " --augment|--recast" : "";
      const level = permission ? ` --permission ${permission}` : " --permission auto";
      advise(
        `\nNobody has been cast yet. To go ahead: troupe team cast ${typed(project_id)} --proposal ${cast.proposalId} --confirm${choice}${level}${permission ? "" : "\nWith auto, which is recommended, members edit files and run sandboxed commands without asking you."}`,
      );
    });
}

export const skippedInWords = (skipped: Skipped) =>
  skipped.map(({ path, reason }) => paint("yellow", oneLine(`Skipped ${path}: ${reason}`)));

export function catalogCommands(program: Command, connection: Connection): void {
  const catalog = program.command("catalog").description("the roles, scenarios and universes that teams are cast from");
  const all = { limit: 500 };
  const show = <Item>(
    options: OptionValues,
    list: { items: Item[]; skipped: Skipped },
    headings: string[],
    row: (item: Item) => string[],
  ) => report(options, list, () => [table(headings, list.items.map(row)), ...skippedInWords(list.skipped)].join("\n"));

  subcommand(catalog, "roles", "list the roles").action(async (options) =>
    show(options, await connection.call("catalog_list_roles", all), ["ROLE", "AREA", "SUMMARY"], (it) => [
      it.id,
      it.area,
      it.summary,
    ]),
  );
  subcommand(catalog, "scenarios", "list the ready-made teams").action(async (options) =>
    show(options, await connection.call("catalog_list_scenarios", all), ["SCENARIO", "TITLE", "ROLES"], (it) => [
      it.id,
      it.title,
      listOf(it.roleIds),
    ]),
  );
  subcommand(catalog, "universes", "list the pools of names").action(async (options) =>
    show(options, await connection.call("catalog_list_universes", all), ["UNIVERSE", "TITLE", "SUCH AS"], (it) => [
      it.id,
      it.title,
      it.names.slice(0, 4).join(", "),
    ]),
  );
}
