import type { Command, OptionValues } from "commander";
import type { Environment } from "../../core/home.ts";
import { listOf } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { ensureHost } from "../service/background.ts";
import { ATTACH_FLAG, uploadAll } from "./attachments.ts";
import { Exit } from "./exit.ts";
import { publishGraph } from "./forge.ts";
import { teamOption } from "./implied-names.ts";
import { readTextFile, subcommand, wordsOrInput } from "./input.ts";
import { followWork, graphOf } from "./progress.ts";
import { confirm, isInteractive } from "./prompts.ts";
import { finishWith } from "./result.ts";
import { advise, indent, oneLine, paint, report } from "./terminal.ts";
import { deadlineIn } from "./wait-option.ts";

type Graph = OutputOf<"graph_get">;

/** All that the operator is agreeing to. */
export function planInWords({ name, tasks }: Graph, teamCheck: string | null): string {
  const keys = new Map(tasks.map(({ id, key }) => [id, key ?? ""]));
  const blocks = tasks.map(({ key, subject, description, assignee, role, blockedBy, mutates, check, reviewer }) => {
    const command = check ?? (mutates ? teamCheck : null);
    const facts = [
      `Owner: ${assignee ?? (role ? `any ${role}` : "whoever is free and fits")}`,
      blockedBy.length > 0 && `After: ${listOf(blockedBy.map((id) => keys.get(id) ?? id))}`,
      !mutates && "It changes no files",
      `Check: ${command ?? "none"}`,
      `Reviewer: ${reviewer ?? "none"}`,
    ];
    return [
      `${paint("bold", key ?? "")}  ${oneLine(subject)}`,
      description && indent(description),
      paint("dim", indent(facts.filter(Boolean).join(". "))),
    ]
      .filter(Boolean)
      .join("\n");
  });
  return [paint("bold", `\nThe plan: ${oneLine(name)}`), ...blocks].join("\n\n");
}

/** Shows a draft and asks. Returns whether it has been started. */
async function startIfAgreed(
  connection: Connection,
  project_id: string,
  draft: Graph,
  options: OptionValues,
): Promise<boolean> {
  const { check } = await connection.call("team_get", { project_id });
  if (options.json) return false;
  console.log(`${planInWords(draft, check)}\n`);
  const isAgreed = isInteractive() && (await confirm("Start it?"));
  if (isAgreed)
    await connection.call("graph_start", { project_id, graph_id: draft.id, expected_revision: draft.revision });
  return isAgreed;
}

async function goalIn(words: string[], command: Command): Promise<string> {
  if (words.length > 0) return wordsOrInput(words);
  return process.stdin.isTTY
    ? command.error("error: give a goal, as an argument or on standard input")
    : readTextFile("-");
}

export function runCommand(program: Command, connection: Connection, env: Environment): void {
  subcommand(program, "run [goal...]", "give the team a goal, and follow it until it is ready for review")
    .option("--team <team>", "default: the one that works in this repository")
    .option("--plan", "show the whole plan, and ask before it starts")
    .option("--to <member>", "skip planning, and give it to this member as one task")
    .option("--base <branch>", "start from this branch, and land on it; default: the one that is checked out")
    .option("--pr", "start from the forge's copy of the base, and open a pull request; a goal of '#123' is that issue")
    .option(...ATTACH_FLAG)
    .option("--no-wait", "return as soon as the team has the goal")
    .option("--timeout <duration>", "stop following after this long (exit 4); the work goes on")
    .showHelpAfterError("Add --help to see the usage. Put -- before a goal that starts with a dash.")
    .action(async (words, options, command) => {
      const project_id = await teamOption(connection, command);
      const goal = await goalIn(words, command);
      const deadline = options.timeout && (await deadlineIn(options.timeout));
      await ensureHost(connection, env);
      const given = await connection.call("graph_draft", {
        project_id,
        goal,
        start: !options.plan,
        to: options.to,
        base: options.base,
        publish: options.pr,
        attachments: await uploadAll(connection, project_id, options.attach),
      });
      for (const warning of given.warnings) advise(oneLine(warning));
      const who = options.to ? given.to : "The Coordinator";
      if (!options.wait) return report(options, given, () => `${who} has the goal. Come back to: troupe report`);
      advise(`${who} has the goal. Ctrl+C leaves the work running.`);

      const work = { project_id, goal_id: given.goalId, after: given.id };
      let ending = await followWork(connection, work, { ...options, deadline });
      const graph_id = ending && (await graphOf(connection, work));
      const graph = graph_id ? await connection.call("graph_get", { project_id, graph_id }) : undefined;
      if (graph?.status === "draft") {
        if (!(await startIfAgreed(connection, project_id, graph, options))) {
          report(options, { outcome: "needs-operator", graph }, () => graph.detail ?? "");
          throw new Exit("needs-operator");
        }
        ending = await followWork(connection, work, { ...options, deadline });
      }
      const publish = options.pr && ((id: string) => publishGraph(connection, env, { project_id, graph_id: id }));
      await finishWith(connection, work, ending, { json: options.json, publish });
    });
}
