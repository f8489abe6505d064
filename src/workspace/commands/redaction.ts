import type { Variables } from "./environment.ts";

/** A shorter value, such as `1`, is no secret, and blanking it would wreck the output. */
const SHORTEST_SECRET = 4;

/**
 * Returns a function that replaces each of these values with its variable's name. Output is read line by line, so each line of
 * a value such as a private key is looked for by itself, as it is and as JSON spells it.
 */
export function redactor(secrets: Variables): (text: string) => string {
  const names = new Map(
    Object.entries(secrets).flatMap(([name, value]) =>
      value
        .split(/\r?\n/)
        .filter((line) => line.trim().length >= SHORTEST_SECRET)
        .flatMap((line) => [line, JSON.stringify(line).slice(1, -1)])
        .map((spelling) => [spelling, name] as const),
    ),
  );
  if (names.size === 0) return (text) => text;
  const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
  const any = new RegExp(longestFirst.map((line) => line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "g");
  return (text) => text.replace(any, (line) => `[$${names.get(line)}]`);
}
