import { styleText } from "node:util";

/**
 * Agents' text must not move the cursor, recolour the screen or reorder itself: what the operator approves has to be
 * what the operator sees. Such characters are spelled out.
 */
export const printable = (text: string) =>
  text
    .replaceAll("\r\n", "\n")
    .replace(
      /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu,
      (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
    );

export const oneLine = (text: string) => printable(text).replace(/\s+/g, " ").trim();

export const indent = (text: string) => printable(text).replace(/^/gm, "    ");

const coloured = process.stdout.isTTY && !process.env.NO_COLOR;

export const paint = (style: "bold" | "dim" | "red" | "yellow" | "green" | "cyan", text: string) =>
  coloured ? styleText(style, text) : text;

/** In a terminal, what does not fit of a row goes on under its last column. */
function folded(line: string, margin: number): string {
  const room = (process.stdout.columns ?? 0) - margin;
  if (room < 20 || line.length <= margin + room) return line;
  const parts = line.slice(margin).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, "gu")) ?? [];
  return line.slice(0, margin) + parts.join(`\n${" ".repeat(margin)}`);
}

export function table(headings: string[], rows: (string | number | null)[][]): string {
  const cells = [headings, ...rows.map((row) => row.map((cell) => oneLine(String(cell ?? "-"))))];
  const widths = headings.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  const margin = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  return lines.map((line, index) => (index === 0 ? paint("dim", line) : folded(line, margin))).join("\n");
}

/** Prints a result as JSON if that was asked for, and otherwise in words. */
export function report<T>({ json }: { json?: boolean }, value: T, words: (value: T) => string): void {
  console.log(json ? JSON.stringify(value, null, 2) : words(value));
}

/** Advice goes to standard error, out of the way of a script that reads the result. */
export const advise = (text: string) => console.error(paint("dim", text));

export const clockTime = (time: string) => new Date(time).toTimeString().slice(0, 8);

export const money = (dollars: number | null) =>
  dollars === null ? "unknown" : `$${dollars.toFixed(dollars < 1 ? 4 : 2)}`;

export const diffInColour = (diff: string) =>
  printable(diff).replace(/^[+-].*$/gm, (line) => paint(line.startsWith("+") ? "green" : "red", line));

const SLOW_MS = 700;

/** In a terminal, shows that work is under way once it has taken a moment. */
export async function withProgress<T>(doing: string, work: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  const spin = async () => (await import("yocto-spinner")).default({ text: `${doing}…`, handleSignals: false }).start();
  let spinner: ReturnType<typeof spin> | undefined;
  const timer = setTimeout(() => {
    spinner = spin();
  }, SLOW_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    (await spinner)?.stop();
  }
}
