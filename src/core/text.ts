import { messageOf, Refusal } from "./errors.ts";
/** Names match whatever their letter case or Unicode spelling. */
export const nameKey = (name: string) => name.trim().normalize("NFKC").toLowerCase();

export const quote = (text: string) => JSON.stringify(text);

/** A name as it must be typed in a shell. */
export const typed = (name: string) => (name.includes(" ") ? `"${name}"` : name);

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Keeps both ends, since output says what ran at its start and how it went at its end. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return storable(`${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`);
}

/** About how many of a text's characters fit in this many bytes. */
export const lengthWithin = (text: string, bytes: number) =>
  Math.floor(text.length * Math.min(bytes / Buffer.byteLength(text), 1));

/** Like `clipMiddle`, to about this many bytes. Tokens follow bytes more nearly than they follow characters. */
export const clipToBytes = (text: string, bytes: number) => clipMiddle(text, lengthWithin(text, bytes));

/** For text that cannot be refused, such as a model's: replaces what a database or a provider would reject. */
export const storable = (text: string) => text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");

export const listOf = (names: readonly string[]) => (names.length > 0 ? names.join(", ") : "none");

/** The first few of many names, and how many more there are. */
export const someOf = (names: readonly string[], most = 10) =>
  listOf(names.slice(0, most)) + (names.length > most ? ` and ${(names.length - most).toLocaleString("en")} more` : "");

/** How the host quotes a text of several lines, so that none of them can pass for its own. */
export const indented = (text: string) => text.trimEnd().replace(/^/gm, "    ");

export const paragraphs = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join("\n\n");

export const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Lower case, and safe as a file's name. It may be empty. */
export const slugify = (text: string, length = 60) =>
  [...nameKey(text).replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-")]
    .slice(0, length)
    .join("")
    .replace(/^-+|-+$/g, "");

export const CHARACTERS_A_TOKEN = 3.5;

/** Counted in bytes, since a Chinese character costs about as much as three Latin ones. */
export const tokensIn = (text: string) => Math.ceil(Buffer.byteLength(text) / CHARACTERS_A_TOKEN);

export const estimateTokens = (value: unknown) => tokensIn(JSON.stringify(value));

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal("invalid", `${name} is not valid JSON: ${messageOf(error)}.`).because(error);
  }
}
