import { type Command, CommanderError } from "commander";
import { codeOf, Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { version } from "../../core/package.ts";
import { Connection } from "../client/connection.ts";
import { accessCommands } from "./access.ts";
import { approvalCommands } from "./approvals.ts";
import { backupCommands } from "./backups.ts";
import { castCommand, catalogCommands } from "./cast.ts";
import { completionCommands } from "./completion.ts";
import { decisionCommands } from "./decisions.ts";
import { demoCommand } from "./demo.ts";
import { doctorCommand } from "./doctor.ts";
import { addExamples } from "./examples.ts";
import { Exit, exitCodes } from "./exit.ts";
import { forgeCommands, publishCommand } from "./forge.ts";
import { graphCommands } from "./graphs.ts";
import { addHelp } from "./help.ts";
import { CommandWithImpliedNames, fillInNames } from "./implied-names.ts";
import { initCommand } from "./init.ts";
import { readTextOptions } from "./input.ts";
import { mcpCommands } from "./mcp.ts";
import { memberCommands } from "./members.ts";
import { memoryCommands } from "./memory.ts";
import { talkCommands } from "./messages.ts";
import { outputCommand } from "./output.ts";
import { peerCommands } from "./peers.ts";
import { profileCommands } from "./profiles.ts";
import { recordCommands } from "./records.ts";
import { reportCommand } from "./report.ts";
import { reviewCommands } from "./review.ts";
import { runCommand } from "./run.ts";
import { scheduleCommands } from "./schedules.ts";
import { openCommand, type StartHost, serveCommand } from "./serve.ts";
import { serviceCommands } from "./service.ts";
import { sessionCommands } from "./sessions.ts";
import { skillCommands } from "./skills.ts";
import { spendCommands } from "./spend.ts";
import { mirrorCommands } from "./squad.ts";
import { taskCommands } from "./tasks.ts";
import { applyCommand, teamFileCommand } from "./team-file.ts";
import { teamCommands } from "./teams.ts";
import { telegramCommands } from "./telegram.ts";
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

export function commandsFor(env: Environment, startHost: StartHost, connection: Connection): Command {
  const program = new CommandWithImpliedNames("troupe")
    .description("A self-hosted home for standing teams of AI agents.")
    .version(version)
    .exitOverride()
    .hook("preAction", (_, command) => fillInNames(connection, command))
    .hook("preAction", readTextOptions)
    .showHelpAfterError("Add --help to see the usage.");

  initCommand(program, connection);
  runCommand(program, connection, env);
  reportCommand(program, connection);
  applyCommand(program, connection);
  demoCommand(program, env, startHost);
  doctorCommand(program, env, connection);
  serveCommand(program, env, startHost);
  serviceCommands(program, connection, env);
  openCommand(program, connection);
  const team = program.command("team").description("make teams, talk to them and watch them");
  for (const add of [teamCommands, teamFileCommand, castCommand, memberCommands, talkCommands, recordCommands])
    add(team, connection);
  const graph = program.command("graph").description("follow, review and land the work on a goal");
  graphCommands(graph, connection);
  reviewCommands(graph, connection, env);
  publishCommand(graph, connection, env);
  for (const add of [
    forgeCommands,
    approvalCommands,
    memoryCommands,
    decisionCommands,
    sessionCommands,
    taskCommands,
    scheduleCommands,
    peerCommands,
    telegramCommands,
    outputCommand,
    catalogCommands,
    skillCommands,
    mirrorCommands,
    profileCommands,
    spendCommands,
  ])
    add(program, connection);
  accessCommands(program, connection, env);
  backupCommands(program, env);
  mcpCommands(program, connection, env);

  completionCommands(program, connection);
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
    await commandsFor(env, startHost, connection).parseAsync(argv);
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
