import type { Command, OptionValues } from "commander";
import { repositoryAround } from "../../core/paths.ts";
import { typed } from "../../core/text.ts";
import { variablesIn, variablesInWords } from "../../core/variables.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { autoInWords, choicesInWords } from "./first-run.ts";
import { absolute, number, onOrOff, orNone, repeated, subcommand } from "./input.ts";
import { everyPage } from "./pages.ts";
import { budgetInWords } from "./spend.ts";
import { advise, oneLine, report, table } from "./terminal.ts";

const withSettings = (command: Command) =>
  command
    .option("--workspace <folder>", "where members work, or none")
    .option("--backend <name>", "what runs members that name no backend")
    .option("--model <provider/id>", "the model of native members that name none")
    .option("--permission <level>", "safe, edits or auto, for members whose profile names neither")
    .option("--check <command>", "the command that verifies the team's work")
    .option("--setup <command>", "the command that prepares a new worktree, such as npm ci")
    .option(
      "--setup-inputs <files>",
      "the files that setup reads, so that its result can be used again; or none",
      repeated,
    )
    .option(
      "--allow <command>",
      'a command that needs no approval, such as "npm test *"; repeat it, or give none',
      repeated,
    )
    .option(
      "--env <name[=value]>",
      "a variable for commands, with the host's value if none is given; repeat it, or give none",
      repeated,
    )
    .option("--copy <globs>", "untracked files to copy to each worktree, such as .env; or none", repeated)
    .option("--network <hosts>", "what commands may reach: domains, packages and localhost:PORT; or none", repeated)
    .option("--base <branch>", "where graphs start and land, or none for the branch that is checked out")
    .option(
      "--context-related <on|off>",
      "give members the approved records that match their work (default off)",
      onOrOff,
    )
    .option("--resume-tasks <on|off>", "a task that a restart cut off goes on unasked (default off)", onOrOff)
    .option("--notify <what>", "what is pushed to Telegram: escalations (default) or all")
    .option("--topic-budget <exchanges>", "before a topic is escalated (default 12)", number)
    .option("--breaker <exchanges>", "wake-ups that members may cause before the team is parked (default 100)", number)
    .option("--ask-timeout <duration>", "how long an ask or an approval waits (default 15m)")
    .option("--reviewer <who>", "owner, coordinator, or shared (default): the Coordinator, except for boundaries")
    .option("--auto-review <on|off>", "wake the Scribe and Coordinator when the team rests (default on)", onOrOff)
    .option("--context-memories <count>", "memories in a turn's context (default 20)", number)
    .option("--context-tokens <count>", "tokens of boundaries and memory in it (default 4000)", number)
    .option("--universes <list>", "the only universes that it may be cast from");

/** A flag that can be repeated gives the whole list, and `none` clears it. */
const listIn = <T>(given: string[] | undefined, parse: (items: string[]) => T) =>
  given && (given.join() === "none" ? null : parse(given));

function commandSettingsInWords({
  permission,
  setup,
  setupInputs,
  check,
  allowedCommands,
  env,
  copy,
  network,
}: OutputOf<"team_get">) {
  const rows = {
    permission,
    setup,
    "setup-inputs": setupInputs.join(", "),
    check,
    allow: allowedCommands.join("; "),
    env: variablesInWords(env).join(" "),
    copy: copy.join(", "),
    network: network?.join(", "),
  };
  return table(
    ["SETTING", "VALUE"],
    Object.entries(rows).map(([name, value]) => [name, value || null]),
  );
}

const settingsIn = (options: OptionValues) => ({
  workspace: orNone(options.workspace, absolute),
  backend: options.backend,
  model_id: orNone(options.model, String),
  permission: options.permission,
  check: orNone(options.check, String),
  setup: orNone(options.setup, String),
  setup_inputs: listIn(options.setupInputs, String),
  allowed_commands: listIn(options.allow, (patterns) => patterns),
  env: listIn(options.env, variablesIn),
  copy: listIn(options.copy, String),
  network: listIn(options.network, String),
  base: orNone(options.base, String),
  resume_tasks: options.resumeTasks,
  context_related: options.contextRelated,
  notify: options.notify,
  topic_budget: options.topicBudget,
  breaker: options.breaker,
  ask_timeout: options.askTimeout,
  reviewer: options.reviewer,
  auto_review: options.autoReview,
  context_memories: options.contextMemories,
  context_tokens: options.contextTokens,
  universes: options.universes,
});

export function teamCommands(team: Command, connection: Connection): void {
  withSettings(subcommand(team, "create <name>", "make a team; its workspace is the current repository")).action(
    async (name, options) => {
      const workspace = options.workspace ?? repositoryAround(process.cwd());
      const made = await connection.call("team_create", { name, ...settingsIn({ ...options, workspace }) });
      report(options, made, () => `Created ${made.name}${made.workspace ? `, working in ${made.workspace}` : ""}.`);
      if (made.backend === "native" && !made.model && !options.json) {
        const { model, choices } = await connection.call("host_get", {});
        if (!model && !connection.offline) advise(choicesInWords(choices, `troupe team set ${typed(made.name)}`));
      }
      if (made.workspace && !options.permission && !options.json) advise(autoInWords(made.name));
      if (!workspace)
        advise(
          "This is not a git repository, so the team has no workspace. Give it one with: troupe team set --workspace.",
        );
    },
  );

  withSettings(subcommand(team, "set <team>", "change a team's settings")).action(async (project_id, options) => {
    const changed = await connection.call("team_update", { project_id, ...settingsIn(options) });
    report(options, changed, ({ name }) => `Changed ${name}.`);
  });

  subcommand(team, "list", "list the teams")
    .option("--archived", "include archived teams")
    .action(async (options) => {
      const teams = await everyPage((page) => connection.call("team_list", { archived: options.archived, ...page }));
      report(options, teams, ({ items }) =>
        items.length === 0
          ? "No teams yet. In a repository, run: troupe init"
          : table(
              ["TEAM", "STATUS", "BACKEND", "WORKSPACE"],
              items.map((item) => [item.name, item.archivedAt ? "archived" : "active", item.backend, item.workspace]),
            ),
      );
    });

  subcommand(team, "show <team>", "show a team's settings and roster").action(async (project_id, options) => {
    report(options, await connection.call("team_get", { project_id }), (shown) =>
      [
        table(
          ["TEAM", "WORKSPACE", "TOPIC BUDGET", "BREAKER", "ASK TIMEOUT", "DAILY BUDGET"],
          [
            [
              shown.name,
              shown.workspace,
              shown.topicBudget,
              shown.breaker,
              `${shown.askTimeout}s`,
              budgetInWords(shown.budget),
            ],
          ],
        ),
        commandSettingsInWords(shown),
        table(
          ["MEMBER", "ROLE", "STATUS", "BACKEND", "MODEL", "PERMISSION", "DAILY BUDGET"],
          shown.members.map((it) => [
            it.name,
            it.roleTitle,
            it.status,
            it.backend,
            it.model,
            it.permission,
            budgetInWords(it.budget),
          ]),
        ),
      ].join("\n\n"),
    );
  });

  subcommand(team, "rename <team> <name>", "give a team another name").action(async (project_id, name, options) => {
    report(
      options,
      await connection.call("team_update", { project_id, name }),
      (renamed) => `It is now ${renamed.name}.`,
    );
  });

  subcommand(team, "delete <team>", "delete an archived team for good; its branches and worktrees stay").action(
    async (project_id, options) => {
      report(options, await connection.call("team_delete", { project_id }), ({ name, keptFolders }) =>
        [`Deleted ${name}.`, ...keptFolders.map((folder) => `Left in place: ${oneLine(folder)}`)].join("\n"),
      );
    },
  );

  subcommand(team, "archive <team>", "stop a team and make it read-only").action(async (project_id, options) => {
    report(options, await connection.call("team_archive", { project_id }), ({ name }) => `Archived ${name}.`);
  });

  subcommand(team, "restore <team>", "bring an archived team back").action(async (project_id, options) => {
    report(options, await connection.call("team_restore", { project_id }), ({ name }) => `Restored ${name}.`);
  });
}
