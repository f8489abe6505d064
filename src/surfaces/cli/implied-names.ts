// Inside a repository that has one team, a command may leave the team's name out. So may it a graph's, when only one fits.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command, type ErrorOptions } from "commander";
// Every command loads this file, and the whole library would slow its start.
import { diffChars } from "diff/lib/diff/character.js";
import { Refusal } from "../../core/errors.ts";
import { isWithin, realPath, repositoryAround } from "../../core/paths.ts";
import { listOf, nameKey } from "../../core/text.ts";
import { TEAM_FILE } from "../../core/vocabulary.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { everyPage } from "./pages.ts";
import { oneLine } from "./terminal.ts";

type GraphSummary = OutputOf<"graph_list">["items"][number];

/** Which graphs a command could mean. Of the first test that any pass, exactly one must. */
export type GraphFit = ((graph: GraphSummary) => boolean)[];

const IMPLIED = ["team", "graph"];

export class CommandWithImpliedNames extends Command {
  /** The leading arguments that can be left out, and how many arguments there must be once they are filled in. */
  implied: string[] = [];
  least = 0;
  graphFit: GraphFit = [];

  override createCommand(name?: string): CommandWithImpliedNames {
    return new CommandWithImpliedNames(name);
  }

  allowImpliedNames(graphFit: GraphFit = []): this {
    const all = this.registeredArguments;
    const isImplied = (index: number) =>
      all[index]?.required && all[index].name() === IMPLIED[index] && (index === 0 || graphFit.length > 0);
    this.implied = IMPLIED.filter((_, index) => isImplied(0) && isImplied(index));
    this.least = all.filter(({ required }) => required).length;
    this.graphFit = graphFit;
    for (const argument of all.slice(0, this.implied.length)) argument.argOptional();
    return this;
  }

  /** Commander counts the arguments before any hook runs. `fillInNames` counts them again, once the names are there. */
  override error(message: string, options?: ErrorOptions): never {
    const isTooEarly = this.implied.length > 0 && options?.code === "commander.missingArgument";
    return isTooEarly ? (undefined as never) : super.error(message, options);
  }
}

/** A word that is a slip of the hand away from a name is taken for that name, and so refused. It must not become some other argument. */
const isMeant = (word: string | undefined) => (thing: { id: string; name: string }) =>
  word !== undefined &&
  ((word.length === thing.id.length && word.startsWith(thing.id.replace(/_.*/, "_"))) ||
    diffChars(nameKey(word), nameKey(thing.name), { maxEditLength: Math.min(Math.floor(word.length / 2), 2) }) !==
      undefined);

export const allTeams = async (connection: Connection) =>
  (await everyPage((page) => connection.call("team_list", { archived: true, ...page }))).items;

/** The teams that work in this repository. Where it has several, those whose folder this is come first. */
export function teamsHere<Team extends { workspace: string | null; archivedAt: string | null }>(teams: Team[]): Team[] {
  const here = realPath(process.cwd());
  const root = repositoryAround(here);
  const open = teams.filter(({ archivedAt }) => !archivedAt);
  const around = open.filter(
    ({ workspace }) => workspace && isWithin(workspace, here) && (!root || isWithin(root, workspace)),
  );
  const deepest = Math.max(...around.map(({ workspace }) => workspace?.length ?? 0));
  if (around.length > 0) return around.filter(({ workspace }) => workspace?.length === deepest);
  return open.filter(({ workspace }) => workspace && root && isWithin(root, workspace));
}

function onlyTeamHere(command: Command, teams: Awaited<ReturnType<typeof allTeams>>, missing: string): string {
  const [only, ...others] = teamsHere(teams);
  if (only && others.length === 0) return only.name;
  const hasFile = existsSync(join(repositoryAround(process.cwd()) ?? ".", TEAM_FILE));
  const why = only
    ? `Several teams work here: ${listOf([only, ...others].map(({ name }) => name))}.`
    : `No team works in this folder. Make one with: troupe ${hasFile ? "apply" : "init"}`;
  return command.error(`error: ${missing}. ${why}`);
}

/** For a command that takes `--team`. */
export const teamOption = async (connection: Connection, command: Command): Promise<string> =>
  command.opts().team ??
  onlyTeamHere(command, await allTeams(connection), "required option '--team <team>' not specified");

export const allGraphs = async (connection: Connection, project_id: string | undefined) =>
  (await everyPage((page) => connection.call("graph_list", { project_id, ...page }))).items;

export function onlyFittingGraph(command: Command, graphFit: GraphFit, graphs: GraphSummary[]): string {
  const [only, ...others] = graphFit.map((fits) => graphs.filter(fits)).find((some) => some.length > 0) ?? [];
  if (only && others.length === 0) return only.id;
  if (!only)
    throw new Refusal(
      "not-found",
      `There is no graph to ${command.name().replace("-", " ")} now. See: troupe graph list`,
    );
  const choices = [only, ...others].slice(0, 10).map(({ id, name }) => `\n  ${id}  ${oneLine(name)}`);
  return command.error(`error: missing required argument 'graph'. Several fit:${choices.join("")}`);
}

/** A hook, which runs before each command's action. */
export async function fillInNames(connection: Connection, command: Command): Promise<void> {
  if (!(command instanceof CommandWithImpliedNames) || command.implied.length === 0) return;
  const { implied, least, registeredArguments: all } = command;
  const words = [...command.args];
  const last = all.at(-1);
  const isComplete = () => words.length >= (last?.variadic && !last.required ? Infinity : all.length);

  if (!isComplete()) {
    const teams = await allTeams(connection);
    const mayBeShort = words.length < least || teamsHere(teams).length === 1;
    if (mayBeShort && !teams.some(isMeant(words[0])))
      words.unshift(onlyTeamHere(command, teams, "missing required argument 'team'"));
  }
  if (implied.includes("graph") && !isComplete()) {
    const graphs = await allGraphs(connection, words[0]);
    if (!graphs.some(isMeant(words[1]))) words.splice(1, 0, onlyFittingGraph(command, command.graphFit, graphs));
  }
  if (words.length < least) command.error(`error: missing required argument '${all[words.length]?.name()}'`);
  command.processedArgs = all.map(({ variadic }, index) => (variadic ? words.slice(index) : words[index]));
}
