import { z } from "zod";
import { parseWith } from "../../core/arguments.ts";
import { parseYaml } from "../../core/documents.ts";
import { unlessRefused } from "../../core/errors.ts";
import { inFrame } from "../../core/frame.ts";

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
});

type Mark = z.output<typeof markShape>;

const escaped = (text: string) => text.replace(/^(\\*<!-- troupe )/gm, "\\$1");
const unescaped = (text: string) => text.replace(/^\\(\\*<!-- troupe )/gm, "$1");

export const marked = (mark: Mark, text: string) =>
  `<!-- troupe ${inFrame(mark).replaceAll(">", "\\u003e")} -->\n${escaped(text)}\n<!-- troupe end -->`;

export function takeMarked(text: string): { records: (Mark & { text: string })[]; rest: string } {
  const records: (Mark & { text: string })[] = [];
  const end = text.lastIndexOf("<!-- troupe end -->") + "<!-- troupe end -->".length;
  const rest = text.slice(0, end).replace(MARKED, (whole, json: string, inner: string) => {
    const mark = unlessRefused(() => parseWith(markShape, parseYaml(json)));
    if (mark) records.push({ ...mark, text: unescaped(inner).trim() });
    return mark ? "" : whole;
  });
  return { records, rest: rest + text.slice(end) };
}
