import type { Command } from "commander";
import { Option } from "commander";
import type { Connection } from "../client/connection.ts";
import { ATTACH_FLAG, uploadAll } from "./attachments.ts";
import { number, subcommand, wordsOrInput } from "./input.ts";
import { untilSignalled } from "./signals.ts";
import { deliveryInWords, messageBlock, statusInWords } from "./status.ts";
import { advise, indent, paint, report } from "./terminal.ts";
import { deadlineIn, waitAfter } from "./wait-option.ts";
import { watch } from "./watch.ts";

const NO_HOST = "No host is running, so mail waits. Start one with: troupe serve";

export function talkCommands(team: Command, connection: Connection): void {
  subcommand(team, "post <team> <text...>", "post as the operator; - reads standard input")
    .option("--to <member>", "one member instead of the whole team")
    .option("--topic <name>", "default: general")
    .option("--kind <kind>", "note, proposal, decision, question, answer or escalation")
    .option("--quiet", "wake nobody")
    .option(...ATTACH_FLAG)
    .option("--idempotency-key <key>", "makes it safe to repeat the command")
    .option("--wait", "print the replies once the team is quiet (exit 0) or needs you (exit 3)")
    .addOption(new Option("--timeout <duration>", "stop waiting after this long (exit 4)").implies({ wait: true }))
    .showHelpAfterError("Add --help to see the usage. Put -- before a text that starts with a dash.")
    .action(async (project_id, words, options) => {
      const { to, topic, kind, quiet, idempotencyKey: idempotency_key } = options;
      const text = await wordsOrInput(words);
      // A bad duration is refused before anything is posted.
      const deadline = options.timeout && (await deadlineIn(options.timeout));
      const attachments = await uploadAll(connection, project_id, options.attach);
      const post = { project_id, text, to, topic, kind, quiet, attachments, idempotency_key };
      const message = await connection.call("team_post", post);
      if (options.wait) return waitAfter(connection, project_id, message, { ...options, deadline });
      report(options, message, () => `Posted to #${message.topic}, for ${deliveryInWords(message)}.`);
      if (connection.offline) advise(NO_HOST);
    });

  subcommand(team, "status <team>", "show who is doing or waiting on what").action(async (project_id, options) => {
    report(options, await connection.call("team_status", { project_id }), statusInWords);
    if (connection.offline) advise(NO_HOST);
  });

  subcommand(team, "feed <team>", "print the latest messages, with their delivery state")
    .option("--topic <name>", "only this topic")
    .option("--member <name>", "only from or to this member")
    .option("--limit <count>", "at most 500", number, 50)
    .action(async (project_id, options) => {
      const { topic, member, limit } = options;
      report(
        options,
        await connection.call("team_feed", { project_id, topic, member, limit, latest: true }),
        ({ items }) => {
          const blocks = items.map(
            (item) => `${messageBlock(item)}\n${paint("dim", indent(`[${deliveryInWords(item)}]`))}`,
          );
          return blocks.join("\n") || "No messages.";
        },
      );
    });

  subcommand(team, "watch <team>", "follow messages, tool calls and approvals live").action((project_id, options) => {
    const interrupted = new AbortController();
    void untilSignalled().then(() => interrupted.abort());
    return watch(connection, project_id, { ...options, signal: interrupted.signal });
  });
}
