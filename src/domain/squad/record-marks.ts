import { z } from "zod";
import { parseWith } from "../../core/arguments.ts";
import { parseYaml } from "../../core/documents.ts";
import { unlessRefused } from "../../core/errors.ts";
import { inFrame } from "../../core/frame.ts";
import { digest } from "../../core/id.ts";

// An exported record stands between two comments, which a reader of the rendered page does not see. They let an import
// find its edges whatever it holds, and tell it from what somebody has added around it.

const MARKED = /^<!-- troupe (\{.*\}) -->\n([\s\S]*?)^<!-- troupe end -->$/gm;

const markShape = z.object({
  id: z.string(),
  agent: z.string().max(200),
  type: z.string(),
  title: z.string().optional(),
  status: z.string().optional(),
  date: z.string(),
  supersededBy: z.string().optional(),
  /** How many paragraphs of a decision's content begin as its rationale does. */
  whys: z.number().optional(),
  scope: z.string().optional(),
  kind: z.string().max(200).optional(),
  importance: z.string().optional(),
  tags: z.array(z.string()).optional(),
  /** Of the text as it was written, so that an edit can be told from a change in the store. */
  hash: z.string().optional(),
  /** The text had control characters, which have been spelled out. */
  spelled: z.boolean().optional(),
});

type Mark = z.output<typeof markShape>;

const escaped = (text: string) => text.replace(/^(\\*<!-- troupe )/gm, "\\$1");
const unescaped = (text: string) => text.replace(/^\\(\\*<!-- troupe )/gm, "$1");

/** Control characters could rewrite the terminal of whoever prints or diffs the mirror. */
export const spellControls = (text: string) =>
  text
    .replaceAll("\r\n", "\n")
    .replace(/(?![\n\t])\p{Cc}/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`);

const restoreControls = (text: string) =>
  text.replace(/\\u\{([1-9a-f]|[189][0-9a-f]|7f)\}/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

const hashOf = (text: string) => digest(text.trim()).slice(0, 8);

export function marked(mark: Mark, record: string): string {
  const text = spellControls(record);
  const spelled = text !== record.replaceAll("\r\n", "\n") || undefined;
  const json = inFrame({ ...mark, spelled, hash: hashOf(text) }).replaceAll(">", "\\u003e");
  return `<!-- troupe ${json} -->\n${escaped(text)}\n<!-- troupe end -->`;
}

export type MarkedRecord = Mark & { text: string /** Its text may not be as it was exported. */; isEdited: boolean };

function recordOf(mark: Mark, inner: string): MarkedRecord {
  const text = unescaped(inner).replace(/^\n+/, "").trimEnd();
  return { ...mark, text: mark.spelled ? restoreControls(text) : text, isEdited: mark.hash !== hashOf(text) };
}

/** What parts a decision's content from its rationale. */
export const WHY = "\n\n**Why:** ";

export function takeMarked(text: string): { records: MarkedRecord[]; rest: string } {
  const records: MarkedRecord[] = [];
  const end = text.lastIndexOf("<!-- troupe end -->") + "<!-- troupe end -->".length;
  const rest = text.slice(0, end).replace(MARKED, (whole, json: string, inner: string) => {
    const mark = unlessRefused(() => parseWith(markShape, parseYaml(json)));
    if (mark) records.push(recordOf(mark, inner));
    return mark ? "" : whole;
  });
  return { records, rest: rest + text.slice(end) };
}

/** The id that an exported record has in a team that imports it. It can be worked out again, so a later edit finds the record. */
export function importedId(teamId: string, id: string | undefined): string | undefined {
  if (!id || !/^(dec|mem)_[0-9a-v]{15}$/.test(id)) return undefined;
  return (
    id.slice(0, -4) + (Number.parseInt(digest(teamId + id).slice(0, 5), 16) % 32 ** 4).toString(32).padStart(4, "0")
  );
}

/** The ids under which a team may have an exported record: as its own, or from an import. */
export const idsOf = (teamId: string, id = "") => [id, importedId(teamId, id) ?? id];
