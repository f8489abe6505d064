import type { Command, OptionValues } from "commander";
import { plural } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { number, subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { indent, oneLine, paint, printable, report, table } from "./terminal.ts";

type Memory = OutputOf<"memory_get">;

function memoryBlock(memory: Memory): string {
  const { id, agentName, kind, type, importance, trustState, tags, revision, updatedAt } = memory;
  const marks = [memory.held && "held", memory.archivedAt && "archived", revision > 1 && `revision ${revision}`];
  const facts = [kind ?? type, importance, trustState, ...marks, ...tags.map((tag) => `#${tag}`)]
    .filter(Boolean)
    .join(", ");
  return `${paint("dim", `${updatedAt.slice(0, 10)} ${id}`)} ${paint("bold", oneLine(agentName))} (${oneLine(facts)})\n${indent(memory.content)}`;
}

function memoryBlocks({ items, nextCursor }: OutputOf<"memory_list">): string {
  return (
    [...items.map(memoryBlock), nextCursor && paint("dim", "There are more. Raise --limit.")]
      .filter(Boolean)
      .join("\n") || "No memories."
  );
}

export const receiptInWords = ({ included, omitted }: Pick<OutputOf<"context_preview">, "included" | "omitted">) =>
  included.length + omitted.length === 0
    ? ""
    : table(
        ["RECORD", "KIND", "IN THE CONTEXT"],
        [
          ...included.map(({ id, kind }) => [id, kind, "Yes."]),
          ...omitted.map(({ id, kind, explanation }) => [id, kind, `No. ${explanation}`]),
        ],
      );

const withLabels = (command: Command) =>
  command
    .option("--type <type>", "core_context, learning, pattern or update")
    .option("--importance <level>", "low, medium or high")
    .option("--tags <list>", "separated by commas");

const withFilters = (command: Command) =>
  withLabels(command)
    .option("--agent <name>", "only this agent's")
    .option("--trust <state>", "pending, approved or legacy")
    .option("--limit <count>", "at most 500", number, 20);

const labelsIn = ({ type, importance, tags }: OptionValues) => ({ type, importance, tags });

const filtersIn = (options: OptionValues) => ({
  ...labelsIn(options),
  agent_name: options.agent,
  trust_state: options.trust,
  limit: options.limit,
});

const changes = [
  ["approve", "memory_approve", "approve a pending or legacy memory", "Approved"],
  ["archive", "memory_archive", "take a memory out of searches and prompts", "Archived"],
  ["restore", "memory_restore", "bring a memory back from the archive", "Restored"],
  ["erase", "memory_erase", "erase a memory for good, with its revisions", "Erased"],
] as const;

export function memoryCommands(program: Command, connection: Connection): void {
  const memory = program.command("memory").description("record, search and review what a team remembers");

  withLabels(
    subcommand(memory, "record <team> <agent> <text...>", "record a memory for an agent; - reads standard input"),
  ).action(async (project_id, agent_name, words, options) => {
    const input = {
      project_id,
      agent_name,
      ...labelsIn(options),
      type: options.type ?? "learning",
      content: await wordsOrInput(words),
    };
    report(options, await connection.call("memory_record", input), memoryBlock);
  });

  subcommand(memory, "remember <team> <text...>", "store a fact that the whole team can recall")
    .option("--kind <label>", "such as glossary")
    .action(async (project_id, words, options) => {
      report(
        options,
        await connection.call("team_remember", { project_id, text: await wordsOrInput(words), kind: options.kind }),
        memoryBlock,
      );
    });

  withFilters(subcommand(memory, "search <team> [query...]", "search everything that is not private")).action(
    async (project_id, words, options) => {
      report(
        options,
        await connection.call("memory_search", { project_id, query: await wordsOrInput(words), ...filtersIn(options) }),
        memoryBlocks,
      );
    },
  );

  withFilters(subcommand(memory, "list <team>", "list the newest memories"))
    .option("--archived", "the archived ones")
    .option("--private", "the private notes of --agent")
    .action(async (project_id, options) => {
      const input = { project_id, ...filtersIn(options), archived: options.archived, private: options.private };
      report(options, await connection.call("memory_list", input), memoryBlocks);
    });

  subcommand(memory, "show <team> <memory>", "print a memory").action(async (project_id, memory_id, options) => {
    report(options, await connection.call("memory_get", { project_id, memory_id }), memoryBlock);
  });

  subcommand(memory, "history <team> <memory>", "print every revision of a memory").action(
    async (project_id, memory_id, options) => {
      report(
        options,
        await everyPage((page) => connection.call("memory_revisions", { project_id, memory_id, ...page })),
        memoryBlocks,
      );
    },
  );

  withLabels(subcommand(memory, "edit <team> <memory> [text...]", "change a memory; it loses its approval"))
    .option("--revision <number>", "refuse unless it is still at this revision", number)
    .action(async (project_id, memory_id, words, options) => {
      const content = (await wordsOrInput(words)) || undefined;
      const expected_revision =
        options.revision ?? (await connection.call("memory_get", { project_id, memory_id })).revision;
      report(
        options,
        await connection.call("memory_update", {
          project_id,
          memory_id,
          expected_revision,
          content,
          ...labelsIn(options),
        }),
        memoryBlock,
      );
    });

  for (const [verb, operation, description, done] of changes) {
    subcommand(memory, `${verb} <team> <memory>`, description).action(async (project_id, memory_id, options) => {
      report(options, await connection.call(operation, { project_id, memory_id }), ({ id }) => `${done} ${id}.`);
    });
  }

  subcommand(memory, "context <team> <agent> [task...]", "show what an agent would be told for a task, and what not")
    .option("--decisions-only", "as for delegated work")
    .action(async (project_id, agent_name, words, options) => {
      const input = { project_id, agent_name, query: await wordsOrInput(words), decisions_only: options.decisionsOnly };
      report(options, await connection.call("context_preview", input), (preview) =>
        [
          printable(preview.text) || "Nothing is put in its context.",
          receiptInWords(preview),
          `About ${preview.tokens} of ${plural(preview.budget.tokens, "token")}.`,
          ...preview.warnings.map((warning) => paint("yellow", warning)),
        ]
          .filter(Boolean)
          .join("\n\n"),
      );
    });
}
