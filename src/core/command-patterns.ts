import { plainCommands } from "./shell-words.ts";
import { quote } from "./text.ts";

// The patterns of `allowed_commands`. One is either a whole command, or the start of one followed by ` *`.

interface Pattern {
  text: string;
  isPrefix: boolean;
}

/** `npm test *`, `npm test:*` and `Bash(npm test *)` are three spellings of one pattern. */
function parsePattern(written: string): Pattern {
  const bare = (/^Bash\((.*)\)$/is.exec(written)?.[1] ?? written).trim();
  const isPrefix = /[ :]\*$/.test(bare);
  return { text: isPrefix ? bare.slice(0, -2).trimEnd() : bare, isPrefix };
}

/** Undefined for a pattern that can be used. */
export function whyNeverMatches(written: string): string | undefined {
  const { text } = parsePattern(written);
  const unquoted = text.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, "_");
  const never = (reason: string) => `${quote(written.slice(0, 80))} can never match: ${reason}`;
  if (/^\*?$/.test(text) || text === "Bash")
    return never('it names no command. To allow every command in the sandbox, use the permission "auto"');
  if (/^\w+\((?!\))/.test(text)) return never("it is not a shell command. Write it as npm test * or Bash(npm test *)");
  if (/['"]/.test(unquoted)) return never("a quote is not closed");
  if (/(\||&&)$/.test(unquoted)) return never("it ends in the middle of a pipeline. Allow each part by itself");
  if (/(^|\s|:)\*(\s|$)|^\S*\*|\w\*$/.test(unquoted))
    return never("* stands only for the arguments at the end, after a space, as in npm test *");
  return undefined;
}

/** For patterns with more syntax than plain words, which are compared as they were written. */
function matchesAsWritten({ text, isPrefix }: Pattern, command: string): boolean {
  if (command === text || command.replace(/( (2>&1|2?> ?\/dev\/null))+$/, "") === text) return true;
  const hasOnlyArguments = plainCommands(`prefix${command.slice(text.length)}`)?.length === 1;
  return isPrefix && command.startsWith(`${text} `) && hasOnlyArguments;
}

function matchesWords({ text, isPrefix }: Pattern, words: string[]): boolean {
  // Once quotes are removed, a glob could not be told from a literal star.
  const [wanted, another] = text.includes("*") ? [] : (plainCommands(text) ?? []);
  if (!wanted?.length || another) return false;
  return (isPrefix || wanted.length === words.length) && wanted.every((word, index) => word === words[index]);
}

/** A command of several parts, such as a pipeline, is allowed if each part is. `exactly` holds whole commands. */
export function isAllowedCommand(command: string, patterns: readonly string[], exactly: string[] = []): boolean {
  const all = [...patterns.map(parsePattern), ...exactly.map((text) => ({ text: text.trim(), isPrefix: false }))];
  if (all.some((pattern) => matchesAsWritten(pattern, command))) return true;
  return plainCommands(command)?.every((words) => all.some((pattern) => matchesWords(pattern, words))) ?? false;
}

/** With these, the next word is what gets run, so a prefix that ends at one of them would allow anything. */
const RUNNER =
  /(^|\/)(run|exec|dlx|x|-m|(ba|z|da)?sh|node|deno|python[\d.]*|ruby|perl|p?npx|bunx|uvx|git|npm|pnpm|yarn)$/;
/** These run whatever command comes after their own arguments. */
const WRAPPER = /(^|\/)(env|sudo|xargs|time|timeout|nice|nohup|command|eval|watch|stdbuf|setsid)$/;
const SUBCOMMAND = /^[a-z][\w:-]*$/;
/** These take files or text, not a subcommand. */
const FILTER = /^(cat|cd|cut|echo|grep|head|ls|rg|sort|tail|uniq|wc)$/;

function prefixOf([program = "", ...rest]: string[]): string | undefined {
  if (WRAPPER.test(program)) return undefined;
  const prefix = [program];
  for (const word of rest) {
    const needsMore = RUNNER.test(prefix.at(-1) ?? "");
    const isSubcommand = prefix.length === 1 && SUBCOMMAND.test(word) && !FILTER.test(program);
    if (needsMore ? word.startsWith("-") && word !== "-m" : !isSubcommand) break;
    prefix.push(word);
  }
  const isUsable = prefix.every((word) => /^[\w@%+:,./-]+$/.test(word)) && !RUNNER.test(prefix.at(-1) ?? "");
  return isUsable ? `${prefix.join(" ")} *` : undefined;
}

/** The patterns that "always allow" offers for a command: one for each part, or none if some part has no sound prefix. */
export function suggestedPatterns(command: string): string[] {
  const prefixes = plainCommands(command)?.map(prefixOf) ?? [];
  return prefixes.every((prefix) => prefix !== undefined) ? [...new Set(prefixes)] : [];
}
