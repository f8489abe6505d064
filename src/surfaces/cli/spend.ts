import { type Command, Option } from "commander";
import type { Budget } from "../../core/fields.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { number, subcommand } from "./input.ts";
import { advise, money, report, table } from "./terminal.ts";

export const budgetInWords = (budget: Budget) =>
  Object.entries(budget)
    .map(([unit, amount]) => `${amount} ${unit}`)
    .join(", ") || "no limit";

const usageTable = (heading: string, rows: OutputOf<"usage_get">["members"]) =>
  table(
    [heading, "TURNS", "INPUT", "CACHED", "OUTPUT", "COST"],
    rows.map((row) => [
      row.name,
      row.turns,
      row.inputTokens,
      row.cachedTokens,
      row.outputTokens,
      row.dollars === null && row.pricedDollars > 0 ? `${money(row.pricedDollars)} + unknown` : money(row.dollars),
    ]),
  );

/** Commander turns a null from a parser into "", so `none` is passed through and read afterwards. */
const numberOrNone = (text: string) => (text === "none" ? text : number(text));
const limit = (value: number | "none" | undefined) => (value === "none" ? null : value);

export function spendCommands(program: Command, connection: Connection): void {
  subcommand(program, "usage <team>", "show turns, tokens and cost")
    .option("--days <count>", "1 is today", number, 30)
    .action(async (project_id, options) => {
      const usage = await connection.call("usage_get", { project_id, days: options.days });
      report(options, usage, ({ total, members, topics, since }) =>
        [
          usageTable("SINCE", [{ name: since, ...total }]),
          usageTable("MEMBER", members),
          usageTable("TOPIC", topics),
        ].join("\n\n"),
      );
      if (usage.total.dollars === null) advise("A model's price is unknown. Set it with: troupe price");
    });

  subcommand(program, "budget <team> [member]", "limit what is spent each day; none removes a limit")
    .option("--dollars <amount>", "dollars a day", numberOrNone)
    .option("--tokens <count>", "tokens a day, input and output", numberOrNone)
    .option("--turns <count>", "turns a day", numberOrNone)
    .action(async (project_id, member_name, options) => {
      const limits = { dollars: limit(options.dollars), tokens: limit(options.tokens), turns: limit(options.turns) };
      const set = await connection.call("budget_set", { project_id, member_name, ...limits });
      report(
        options,
        set,
        ({ member, budget }) => `Daily budget of ${member ?? project_id}: ${budgetInWords(budget)}.`,
      );
      for (const warning of set.warnings) advise(warning);
    });

  subcommand(program, "price <provider/id>", "set a model's price, in dollars for a million tokens")
    .option("--input <dollars>", "for input", number)
    .option("--output <dollars>", "for output", number)
    .option("--cache-read <dollars>", "default: as input", number)
    .option("--cache-write <dollars>", "default: as input", number)
    .addOption(
      new Option("--remove", "remove the price that you set").conflicts(["input", "output", "cacheRead", "cacheWrite"]),
    )
    .action(async (model_id, options, command) => {
      if (options.remove) {
        const removed = await connection.call("price_delete", { model_id });
        return report(options, removed, ({ model }) => `Removed the price of ${model}.`);
      }
      if (options.input === undefined || options.output === undefined)
        command.error("error: give --input and --output, or --remove");
      const { input, output, cacheRead: cache_read, cacheWrite: cache_write } = options;
      const price = await connection.call("price_set", { model_id, input, output, cache_read, cache_write });
      report(options, price, ({ model }) => `Set the price of ${model}.`);
    });
}
