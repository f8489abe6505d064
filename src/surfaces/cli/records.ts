import type { Command } from "commander";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { number, subcommand } from "./input.ts";
import { receiptInWords } from "./memory.ts";
import { everyPage } from "./pages.ts";
import { contractTable } from "./status.ts";
import { clockTime, indent, money, oneLine, paint, printable, report, table } from "./terminal.ts";

type Contracts = OutputOf<"team_contracts">;

function stepBlock({ at, kind, tool, status, input, text }: OutputOf<"turn_get">["steps"][number]): string {
  const call = tool && ` ${oneLine(tool)} ${printable(JSON.stringify(input))} (${status})`;
  return `${paint("dim", clockTime(at))} ${paint("bold", kind)}${call ?? ""}\n${indent(text)}`;
}

export function recordCommands(team: Command, connection: Connection): void {
  subcommand(team, "contracts <team> [contract]", "list the contracts, or print one").action(
    async (project_id, contract_id, options) => {
      const contracts: Contracts = contract_id
        ? await connection.call("team_contracts", { project_id, contract_id })
        : await everyPage(
            async (page) =>
              (await connection.call("team_contracts", { project_id, ...page })) as Extract<
                Contracts,
                { items: unknown }
              >,
          );
      report(options, contracts, (shown) => {
        if ("items" in shown) return shown.items.length > 0 ? contractTable(shown.items) : "No contracts.";
        const comments = shown.verdicts
          .filter(({ comment }) => comment)
          .map(({ member, comment }) => `${member}:\n${indent(comment ?? "")}`);
        return [contractTable([shown]), ...comments, printable(JSON.stringify(shown.body, null, 2))].join("\n\n");
      });
    },
  );

  subcommand(team, "turns <team> [member]", "list the latest turns")
    .option("--limit <count>", "at most 500", number, 20)
    .action(async (project_id, member_name, options) => {
      report(
        options,
        await connection.call("turn_list", { project_id, member_name, limit: options.limit }),
        ({ items }) =>
          table(
            ["TURN", "STARTED", "MEMBER", "TOPIC", "TOKENS", "COST", "STATUS"],
            items.map((turn) => [
              turn.id,
              clockTime(turn.startedAt),
              turn.member,
              turn.topic,
              turn.inputTokens + turn.outputTokens,
              money(turn.dollars),
              turn.cause ? `${turn.status}: ${turn.cause}` : turn.status,
            ]),
          ),
      );
    });

  subcommand(team, "journal <team> <turn>", "print every step of a turn").action(
    async (project_id, turn_id, options) => {
      report(options, await connection.call("turn_get", { project_id, turn_id }), ({ steps, receipt }) =>
        [receiptInWords(receipt), ...steps.map(stepBlock)].filter(Boolean).join("\n"),
      );
    },
  );
}
