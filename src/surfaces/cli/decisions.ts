import type { Command, OptionValues } from "commander";
import type { InputOf, OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { indent, oneLine, paint, report } from "./terminal.ts";

type Entry = OutputOf<"decision_inbox_get">;
type Decision = OutputOf<"decision_create">;

const block = (record: Entry | Decision, name: string, facts: unknown[]) =>
  [
    `${paint("dim", `${record.createdAt.slice(0, 10)} ${name}`)} ${paint("bold", oneLine(record.title))}`,
    paint("dim", indent(oneLine([`${record.type} by ${record.agentName}`, ...facts].filter(Boolean).join(", ")))),
    indent(record.content),
    record.rationale && indent(`Why: ${record.rationale}`),
  ]
    .filter(Boolean)
    .join("\n");

const entryBlock = (entry: Entry) =>
  block(entry, entry.slug, [
    entry.closedBy ? `${entry.status} by ${entry.closedBy}` : entry.status,
    entry.decisionId,
    entry.reason,
  ]);

const decisionBlock = (decision: Decision) =>
  block(decision, decision.id, [
    decision.supersededById ? `superseded by ${decision.supersededById}` : decision.status,
    decision.approvedBy ? `approved by ${decision.approvedBy}` : decision.trustState,
  ]);

const DECISION_TYPES = "architectural, scope, process or technical";

const withWording = (command: Command) =>
  command.option("--title <text>", "one line").option("--rationale <text>", "why");

function inboxCommands(decision: Command, connection: Connection): void {
  subcommand(decision, "inbox <team>", "list the proposals")
    .option("--status <status>", "pending (default), merged, rejected or all")
    .option("--agent <name>", "only this agent's")
    .option("--type <type>", "only this type")
    .action(async (project_id, options) => {
      const { status, agent, type } = options;
      const entries = await everyPage((page) =>
        connection.call("decision_inbox_list", { project_id, status, agent, type, ...page }),
      );
      report(options, entries, ({ items }) => items.map(entryBlock).join("\n\n") || "No proposals.");
    });

  withWording(
    subcommand(decision, "submit <team> <slug> <text...>", "put a proposal in the inbox; - reads standard input"),
  )
    .requiredOption("--type <type>", `${DECISION_TYPES}; or learning, pattern or update`)
    .option("--agent <name>", "whose proposal it is")
    .action(async (project_id, slug, words, options) => {
      const { type, title, rationale, agent: agent_name } = options;
      const content = await wordsOrInput(words);
      report(
        options,
        await connection.call("decision_inbox_submit", {
          project_id,
          slug,
          type,
          title,
          rationale,
          agent_name,
          content,
        }),
        entryBlock,
      );
    });

  subcommand(decision, "merge <team> <proposal>", "accept a proposal, by its slug or id")
    .option("--type <type>", `merge it as ${DECISION_TYPES}`)
    .option("--supersedes <decision>", "the decision that it replaces")
    .action(async (project_id, entry_id, options) => {
      const entry = await connection.call("decision_inbox_merge", {
        project_id,
        entry_id,
        type: options.type,
        supersedes_id: options.supersedes,
      });
      report(options, entry, () => `Merged ${entry.slug} as ${entry.decisionId}.`);
    });

  subcommand(decision, "reject <team> <proposal> [reason...]", "turn a proposal down").action(
    async (project_id, entry_id, words, options) => {
      const entry = await connection.call("decision_inbox_reject", {
        project_id,
        entry_id,
        reason: await wordsOrInput(words),
      });
      report(options, entry, () => `Rejected ${entry.slug}.`);
    },
  );
}

export function decisionCommands(program: Command, connection: Connection): void {
  const decision = program.command("decision").description("review proposals and keep the ledger");
  const update = async (options: OptionValues, input: InputOf<"decision_update">) =>
    report(options, await connection.call("decision_update", input), decisionBlock);

  inboxCommands(decision, connection);

  subcommand(decision, "list <team> [words...]", "print the ledger")
    .option("--status <status>", "active (default), superseded, archived or all")
    .option("--agent <name>", "only this agent's")
    .option("--type <type>", DECISION_TYPES)
    .option("--trust <state>", "approved or legacy")
    .action(async (project_id, words, options) => {
      const { status, agent, type, trust: trust_state } = options;
      const filter = { project_id, query: await wordsOrInput(words), status, agent, type, trust_state };
      const decisions = await everyPage((page) => connection.call("decision_list", { ...filter, ...page }));
      report(options, decisions, ({ items }) => items.map(decisionBlock).join("\n\n") || "No decisions.");
    });

  subcommand(decision, "show <team> <decision>", "print a decision").action(
    async (project_id, decision_id, options) => {
      report(options, await connection.call("decision_get", { project_id, decision_id }), decisionBlock);
    },
  );

  subcommand(decision, "create <team> <title> <text...>", "enter an approved decision; - reads standard input")
    .requiredOption("--type <type>", DECISION_TYPES)
    .option("--rationale <text>", "why")
    .option("--agent <name>", "whose decision it is")
    .option("--supersedes <decision>", "the decision that it replaces")
    .action(async (project_id, title, words, options) => {
      const { type, rationale, agent: agent_name, supersedes: supersedes_id } = options;
      const input = {
        project_id,
        type,
        title,
        rationale,
        agent_name,
        supersedes_id,
        content: await wordsOrInput(words),
      };
      report(options, await connection.call("decision_create", input), decisionBlock);
    });

  withWording(subcommand(decision, "edit <team> <decision> [text...]", "reword a decision, or change its status"))
    .option("--status <status>", "active, superseded or archived")
    .action(async (project_id, decision_id, words, options) => {
      const { title, rationale, status } = options;
      await update(options, {
        project_id,
        decision_id,
        title,
        rationale,
        status,
        content: (await wordsOrInput(words)) || undefined,
      });
    });

  subcommand(decision, "supersede <team> <decision> <successor>", "replace a decision with another").action(
    (project_id, decision_id, superseded_by_id, options) =>
      update(options, { project_id, decision_id, superseded_by_id }),
  );

  subcommand(decision, "archive <team> <decision>", "retire a decision that has no successor").action(
    (project_id, decision_id, options) => update(options, { project_id, decision_id, status: "archived" }),
  );

  subcommand(decision, "approve <team> <decision>", "approve a legacy decision")
    .option("--type <type>", DECISION_TYPES)
    .action(async (project_id, decision_id, options) => {
      report(
        options,
        await connection.call("decision_approve", { project_id, decision_id, type: options.type }),
        decisionBlock,
      );
    });
}
