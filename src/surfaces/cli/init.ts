import type { Command, OptionValues } from "commander";
import { Refusal } from "../../core/errors.ts";
import { oneOf } from "../../core/lists.ts";
import { typed } from "../../core/text.ts";
import { codingAgents, TEAM_FILE } from "../../core/vocabulary.ts";
import type { InputOf, OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { findingInWords } from "./doctor.ts";
import { number, orNone, subcommand } from "./input.ts";
import { ask, confirm, isInteractive } from "./prompts.ts";
import { applyTeamFile, projectFolder } from "./team-file.ts";
import { advise, indent, oneLine, paint, report, table } from "./terminal.ts";

type Wishes = InputOf<"team_propose">;
type Proposal = OutputOf<"team_propose">;

const wishesIn = (options: OptionValues): Omit<Wishes, "workspace"> => ({
  name: options.name,
  backend: options.backend,
  model_id: options.model,
  permission: options.permission,
  setup: orNone(options.setup, String),
  check: orNone(options.check, String),
  dollars: options.dollars,
  role_ids: options.roles,
});

async function askForStaffing({ backend, model, choices }: Proposal): Promise<Partial<Wishes>> {
  const words = (choice: { backend: string; model: string | null }) => choice.model ?? choice.backend;
  const suggestion = words({ backend, model });
  if (choices.length > 0)
    console.log(
      table(
        ["CAN RUN ON", "BECAUSE"],
        choices.map((choice) => [words(choice), choice.because]),
      ),
    );
  const answer = await ask("Model or coding CLI:", suggestion === "native" ? "" : suggestion);
  const agent = oneOf(codingAgents, answer);
  return agent ? { backend: agent } : { backend: "native", model_id: answer || undefined };
}

/** Asks only what the flags have not said. */
async function askForWishes(given: Wishes, proposal: Proposal): Promise<Wishes> {
  const staffing = given.backend || given.model_id ? {} : await askForStaffing(proposal);
  const askCommand = async (question: string, wished: string | null | undefined, found: string | null) =>
    wished === undefined ? (await ask(question, found ?? "")) || null : wished;
  const setup = await askCommand("Setup, which prepares a fresh clone:", given.setup, proposal.setup);
  const check = await askCommand("Check, which every change must pass:", given.check, proposal.check);
  const dollars = given.dollars ?? (await ask("Most dollars a day (Enter for the default):")).replace(/^\$/, "");
  return { ...given, ...staffing, setup, check, dollars: dollars === "" ? undefined : Number(dollars) };
}

const WHAT_IT_DOES =
  "This calls no model and spends nothing. The team spends only once you give it a goal, and stops at its daily budget.";

async function makeTeam(
  connection: Connection,
  given: Wishes,
  first: Proposal,
  options: OptionValues,
): Promise<string> {
  const asks = isInteractive() && !options.yes;
  const proposal = asks ? await connection.call("team_propose", await askForWishes(given, first)) : first;
  const { content, notes } = proposal;
  const say = options.json ? advise : console.log;
  say(
    [
      `${asks ? "\n" : ""}${paint("bold", TEAM_FILE)}`,
      indent(content.replace(/^#.*\n/gm, "").trim()),
      "",
      ...notes.map((note) => paint("yellow", oneLine(note))),
      WHAT_IT_DOES,
      "",
    ].join("\n"),
  );
  const hasFlags = Object.values(wishesIn(options)).some((value) => value !== undefined);
  const isAgreed = asks
    ? await confirm("Write it, make the team, and run the setup and check once?", { byDefault: true })
    : options.yes || hasFlags;
  if (!isAgreed) throw new Refusal("conflict", `Nothing was changed.${asks ? "" : " To go ahead, add --yes."}`);
  const { name } = await connection.call("team_apply", { workspace: given.workspace, content });
  say(`Wrote ${TEAM_FILE}, and made the team ${name}.`);
  return name;
}

/** A repository that has a file gets its team from that, and one that has only a team gets a file from it. */
async function setUpTeam(connection: Connection, options: OptionValues): Promise<string> {
  const given = { workspace: projectFolder(), ...wishesIn(options) };
  const proposal = await connection.call("team_propose", given);
  const [present] = proposal.teams;
  if (!proposal.hasFile && (!present || options.name)) return makeTeam(connection, given, proposal, options);
  const { name: _, ...others } = wishesIn(options);
  if (Object.values(others).some((value) => value !== undefined))
    throw new Refusal(
      "conflict",
      proposal.hasFile
        ? `There is a ${TEAM_FILE} already. Edit it, and run: troupe apply`
        : `${present} works here already. Change it with troupe team set, or make another with --name.`,
    );
  if (proposal.hasFile) return (await applyTeamFile(connection, options, options.json ? advise : console.log)).name;
  const { notes } = await connection.call("team_file", { project_id: present, save: true });
  advise([`${present} works here already, so ${TEAM_FILE} was written from it.`, ...notes.map(oneLine)].join("\n"));
  return present ?? "";
}

export function initCommand(program: Command, connection: Connection): void {
  subcommand(program, "init", `set a team up for this repository, and write its ${TEAM_FILE}`)
    .option("-y, --yes", "take what was found, and do not ask")
    .option("--name <name>", "the team's; default: the folder's")
    .option("--backend <name>", "native, claude-code, codex or acp")
    .option("--model <provider/id>", "default: the host's, or the first that is found")
    .option("--permission <level>", "safe, edits, or auto (default), which runs sandboxed commands unasked")
    .option("--setup <command>", "what prepares a fresh clone, or none")
    .option("--check <command>", "what every change must pass, or none")
    .option("--dollars <amount>", "the most that it spends a day (default 10)", number)
    .option("--roles <list>", "its members' roles; see: troupe catalog roles")
    .option("--skip-check", "do not run the setup and check now")
    .action(async (options) => {
      const project_id = await setUpTeam(connection, options);
      const { ok, checks } = options.skipCheck
        ? { ok: true, checks: [] }
        : await connection.call("team_doctor", { project_id });
      const team = await connection.call("team_get", { project_id });
      report(options, { ...team, ok, checks }, () => checks.map(findingInWords).join("\n"));
      if (!ok)
        throw new Refusal(
          "conflict",
          `\nNo task could pass as things are. Mend that, or edit ${TEAM_FILE} and run troupe apply. Then try again with: troupe doctor ${typed(project_id)}`,
        );
      advise(`\nCommit ${TEAM_FILE}, so that others get the same team. Now give it a goal: troupe run "…"`);
    });
}
