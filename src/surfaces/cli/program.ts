import { type Command, CommanderError } from "commander";
import { codeOf, Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { version } from "../../core/package.ts";
import { Connection } from "../client/connection.ts";
import { commandSets } from "./command-sets.ts";
import { addExamples } from "./examples.ts";
import { Exit, exitCodes } from "./exit.ts";
import { addHelp } from "./help.ts";
import { CommandWithImpliedNames, fillInNames } from "./implied-names.ts";
import { readTextOptions } from "./input.ts";
import type { StartHost } from "./serve.ts";
import { printable, withProgress } from "./terminal.ts";

/** What is under way, for the calls that can take a while. */
const doing: Record<string, string> = {
  team_cast: "Casting",
  team_wait: "The team is working",
  graph_revert: "Reverting",
  graph_clean: "Looking",
  team_doctor: "Running the team's setup and check",
  graph_land: "Landing",
  graph_publish: "Publishing",
  forge_connect: "Trying the forge",
  squad_import: "Importing",
  memory_export: "Exporting",
  memory_erase: "Erasing",
};

/** If the first word names a command, only its set is loaded. Help, a mistyped name and the hidden `complete` need them all. */
export async function commandsFor(
  env: Environment,
  startHost: StartHost,
  connection: Connection,
  firstWord = "",
): Promise<Command> {
  const program = new CommandWithImpliedNames("troupe")
    .description("A self-hosted home for standing teams of AI agents.")
    .version(version)
    .exitOverride()
    .hook("preAction", (_, command) => fillInNames(connection, command))
    .hook("preAction", readTextOptions)
    .showHelpAfterError("Add --help to see the usage.");

  const named = commandSets.filter(([names]) => names.includes(firstWord));
  const definitions = await Promise.all((named.length > 0 ? named : commandSets).map(([, load]) => load()));
  for (const define of definitions) define(program, connection, env, startHost);
  addExamples(program);
  addHelp(program);
  return program;
}

export async function run(argv: string[], env: Environment, startHost: StartHost): Promise<number> {
  // With EPIPE the reader has had enough, as with `| head`.
  process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? exitCodes.done : exitCodes.refused));
  process.stderr.on("error", () => {});
  const connection = new Connection(env, (name, call) => withProgress(doing[name] ?? "Working", call));
  try {
    const program = await commandsFor(env, startHost, connection, argv[2]);
    await program.parseAsync(argv);
    return exitCodes.done;
  } catch (error) {
    if (error instanceof Exit) return exitCodes[error.reason];
    if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.done : exitCodes.usage;
    if (!(error instanceof Refusal)) throw error;
    console.error(printable(error.message));
    return exitCodes.refused;
  } finally {
    await connection.close();
  }
}
