import { inertPlainText } from "../../core/forge-text.ts";
import { clip } from "../../core/text.ts";

const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;

/** Control characters, and the invisible ones that reorder text. */
const UNSAFE = /[\p{Cc}\p{Surrogate}\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/gu;

/** What git or a forge would read as a trailer, such as `Signed-off-by: …`, or as the end of the message. */
const TRAILER = /^\s*([\w-]+\s*:|BREAKING CHANGE|\(cherry picked from|---|# -+ >8)/i;

const plain = (line: string) => line.replaceAll("\t", "  ").replace(UNSAFE, "").trimEnd();

/** A message made of members' words. A line that could pass for a trailer is kept, as a quotation, and none closes an issue. */
export function commitMessage(subject: string, body = ""): string {
  const title = clip(plain(subject.split(LINE_BREAK).join(" ")).trim(), 250) || "Work";
  const lines = clip(body, 10_000).split(LINE_BREAK).map(plain);
  const text = lines.map((line) => (TRAILER.test(line) ? `> ${line.trim()}` : line)).join("\n");
  return inertPlainText(`${title}\n\n${text.trim()}`.trimEnd());
}
