import { createHash } from "node:crypto";
import { tokensIn } from "./text.ts";

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const inFrame = (data: unknown) => JSON.stringify(data ?? null).replace(/[<\u0085\u2028\u2029]/g, escaped);

/**
 * How other people's text reaches a model: one line of JSON between two tags.
 * The line holds no `<` and no line break, so nothing in it can close the frame.
 */
export const frame = (kind: string, data: unknown) =>
  `<untrusted-data kind="${kind}">\n${inFrame(data)}\n</untrusted-data>`;

/** What one item adds to a framed list. */
export const framedTokens = (item: unknown) => tokensIn(`${inFrame(item)},`);

/**
 * How text that must be read as it is, such as a diff or a log, reaches a model. The tag is made from the text's own hash, so
 * nothing in the text can be the tag that closes it.
 */
export function textFrame(kind: string, text: string): string {
  const tag = `untrusted-${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
  return `<${tag} kind="${kind}">\n${text}\n</${tag}>`;
}
