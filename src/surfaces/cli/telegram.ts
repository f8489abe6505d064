import type { Command } from "commander";
import type { Connection } from "../client/connection.ts";
import { subcommand } from "./input.ts";
import { oneLine, report, table } from "./terminal.ts";

export function telegramCommands(program: Command, connection: Connection): void {
  const telegram = program.command("telegram").description("have escalations pushed to a Telegram chat");

  subcommand(telegram, "bind", "make the code that binds a chat").action(async (options) => {
    report(
      options,
      await connection.call("telegram_bind", {}),
      ({ code, bot }) => `Within ten minutes, send this to ${bot ? `@${oneLine(bot)}` : "your bot"}: /bind ${code}`,
    );
  });

  subcommand(telegram, "status", "show who is bound, and whether pushes get through").action(async (options) => {
    report(options, await connection.call("telegram_get", {}), ({ configured, bot, boundTo, unsent, problem }) =>
      configured
        ? table(["BOT", "BOUND TO", "UNSENT", "PROBLEM"], [[bot, boundTo, unsent, problem]])
        : "The host has no TROUPE_TELEGRAM_TOKEN.",
    );
  });

  subcommand(telegram, "unbind", "forget the chat").action(async (options) => {
    report(options, await connection.call("telegram_unbind", {}), () => "No chat is bound now.");
  });
}
