import type { Command } from "commander";
import { withoutExcerptNote } from "../../core/excerpt-note.ts";
import { clipMiddle } from "../../core/text.ts";
import type { Connection } from "../client/connection.ts";
import { subcommand } from "./input.ts";
import { indent, printable, report } from "./terminal.ts";

/** A command's output, set in under its finding. With an id, it is an excerpt. */
export const outputInWords = (output: string, outputId?: string | null, length = Infinity) =>
  indent(
    [clipMiddle(withoutExcerptNote(output).trimEnd(), length), outputId && `All of it: troupe output ${outputId}`]
      .filter(Boolean)
      .join("\n"),
  );

export function outputCommand(program: Command, connection: Connection): void {
  subcommand(program, "output <id>", "print the whole output of a check or command, of which you saw an excerpt")
    .option("--grep <pattern>", "only the lines that match this regular expression, with their numbers")
    .action(async (output_id, options) => {
      const read = (from_line?: number) =>
        connection.call("output_read", { output_id, pattern: options.grep, from_line });
      let page = await read();
      let { text } = page;
      while (page.nextLine) {
        page = await read(page.nextLine);
        text += page.text;
      }
      report(options, { ...page, text }, () => printable(text.trimEnd()) || "No line matches.");
    });
}
