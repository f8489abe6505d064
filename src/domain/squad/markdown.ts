import { stripVTControlCharacters } from "node:util";
import MarkdownIt from "markdown-it";

// Only blocks are parsed. Text is always cut from the source by line, so that nothing is reworded.
const parser = new MarkdownIt({ html: true }).disable(["lheading", "inline", "reference"]);

export interface Block {
  kind: "item" | "table" | "rule" | "text";
  source: string;
  /** A table's cells, headings first. */
  rows: string[][];
}

/** A heading and what follows it, up to the next heading of any level. Text before the first has level 0. */
export interface Section {
  level: number;
  heading: string;
  /** The heading as it was written. */
  line: string;
  body: string;
  blocks: Block[];
}

/** Without emphasis, links, emoji or control characters. */
export const plainText = (markdown: string) =>
  markdown
    .slice(0, 2000)
    .replace(/\[([^\][]*)\]\([^()]*\)/g, "$1")
    .replace(/\*\*|__|[*`]|\p{Extended_Pictographic}|\ufe0f|\u200d/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();

const kinds: Record<string, Block["kind"]> = { list_item_open: "item", table_open: "table", hr: "rule" };

/** Without the rules and blank lines that only part it from its neighbours. */
export function trimmed(text: string): string {
  const lines = text.split("\n");
  const isText = (line: string) => !/^(-{3,}|\*{3,}|_{3,})?$/.test(line.trim());
  return lines
    .slice(Math.max(lines.findIndex(isText), 0), lines.findLastIndex(isText) + 1)
    .join("\n")
    .trimEnd();
}

export function sectionsOf(text: string): Section[] {
  const lines = text.split("\n");
  const cut = (from: number, to?: number) => lines.slice(from, to).join("\n");
  // Text pasted from a web page or a terminal still has its headings.
  const tokens = parser.parse(stripVTControlCharacters(text).replaceAll("\u00a0", " "), {});
  let section: Section = { level: 0, heading: "", line: "", body: "", blocks: [] };
  let start = 0;
  let block: Block | undefined;
  const sections = [section];
  for (const [index, { type, tag, level, map, content }] of tokens.entries()) {
    if (type === "heading_open" && level === 0 && map) {
      section.body = cut(start, map[0]);
      section = {
        level: Number(tag[1]),
        heading: plainText(tokens[index + 1]?.content ?? ""),
        line: cut(...map),
        body: "",
        blocks: [],
      };
      sections.push(section);
      start = map[1];
      block = undefined;
    } else if (map && !type.endsWith("_list_open") && level === (type === "list_item_open" ? 1 : 0)) {
      block = { kind: kinds[type] ?? "text", source: cut(...map).trimEnd(), rows: [] };
      section.blocks.push(block);
    } else if (block?.kind === "table" && type === "tr_open") block.rows.push([]);
    else if (block?.kind === "table" && type === "inline") block.rows.at(-1)?.push(content);
  }
  section.body = cut(start);
  return sections;
}
