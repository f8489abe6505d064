// A forge acts on some of what is written to it: it notifies @names, and closes the issue after "Fixes". A member's words must do neither.

const CLOSING =
  /\b(clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed)?)(?=[^\p{L}\p{N}]{1,40}(?:(?<=[#!])\d|gh-\d|https?:|[\w.-]{1,100}(?:\/[\w.-]{1,100})?[#!]\d))/giu;

const GAP = "\u200b";

/** For Markdown. It reads the same, but holds no mention, closing word, bot command, HTML, entity or image. */
export const inertMarkdown = (text: string) =>
  text
    .replace(/[@<&]|!(?=\[)/g, `$&${GAP}`)
    .replace(/^([^\S\n]*)\//gm, `$1${GAP}/`)
    .replace(CLOSING, (word) => word.replace(/^./, `$&${GAP}`));

/** For a commit's message, where nothing should be invisible. */
export const inertPlainText = (text: string) =>
  text.replace(CLOSING, "$1 issue").replace(/(?<![\w`])@[\w-]+(?:[./][\w-]+)*/g, "`$&`");

/** In code, a comment is shown. One with no end hides the rest only if it starts a line. */
const CODE_OR_COMMENT = /(^```[^`\n]*\n.*?^```|(?<![\\`])`[^`\n]+`(?!`))|<!--.*?-->|^ {0,3}<!--.*/gms;

/** Without what a forge does not show, which whoever labelled an issue cannot have read. */
export const visibleText = (markdown: string) =>
  markdown
    .replaceAll("\r\n", "\n")
    .replace(CODE_OR_COMMENT, (_, code = "") => code)
    .replace(/[\u{e0000}-\u{e007f}]/gu, "")
    .trim();
