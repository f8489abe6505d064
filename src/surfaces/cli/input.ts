import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { codeOf, Refusal } from "../../core/errors.ts";
import { limitTable } from "../../core/limits.ts";
import type { GraphFit } from "./implied-names.ts";
import { CommandWithImpliedNames } from "./implied-names.ts";

export const JSON_FLAG = ["--json", "print the result as JSON"] as const;

/** Every command that reports something can do so as JSON. With `graphFit`, it may leave out its graph as well as its team. */
export function subcommand(parent: Command, usage: string, description: string, graphFit?: GraphFit): Command {
  const command = parent
    .command(usage)
    .description(description)
    .option(...JSON_FLAG);
  return command instanceof CommandWithImpliedNames ? command.allowImpliedNames(graphFit) : command;
}

export function number(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number, such as 12 or 2.5.");
  return Number(text);
}

export function onOrOff(text: string): boolean {
  if (!/^(on|off|true|false)$/i.test(text)) throw new InvalidArgumentError("It must be on or off.");
  return /^(on|true)$/i.test(text);
}

/** `none` clears a setting. */
export const orNone = <T>(text: string | undefined, parse: (text: string) => T): T | null | undefined =>
  text === undefined ? undefined : text === "none" ? null : parse(text);

export const absolute = (path: string) => resolve(path);

export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** A UTF-8 file, or with `-` standard input. */
export async function readTextFile(path: string, { trim = true } = {}): Promise<string> {
  const name = path === "-" ? "Standard input" : path;
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      text += decoder.decode(chunk, { stream: true });
      if (text.length > limitTable.file.value) throw new Refusal("too-large", `${name} is past the limit of 16 MiB.`);
    }
    text = (text + decoder.decode()).replace(/\r\n?/g, "\n");
    if (!text.trim()) throw new Refusal("invalid", `${name} is empty.`);
    return trim ? text.trim() : text;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const notText = codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new Refusal(
      "invalid",
      notText ? `${name} is not UTF-8. Save it as UTF-8.` : `Cannot read ${name} (${codeOf(error)}).`,
    ).because(error);
  }
}

export const wordsOrInput = (words: string[]) => (words.join() === "-" ? readTextFile("-") : words.join(" "));

/** A hook, so that any option that takes a text takes `-` too. */
export async function readTextOptions(_program: Command, command: Command): Promise<void> {
  for (const option of command.options.filter(({ flags }) => flags.endsWith("<text>"))) {
    const name = option.attributeName();
    if (command.getOptionValue(name) === "-") command.setOptionValue(name, await readTextFile("-"));
  }
}
