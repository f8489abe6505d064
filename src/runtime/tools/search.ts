import { isAbsolute, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { globby } from "globby";
import type { RE2JS } from "re2js";
import { z } from "zod";
import { Refusal, unlessRefused } from "../../core/errors.ts";
import { withoutBom } from "../../core/line-endings.ts";
import { compilePattern } from "../../core/linear-regex.ts";
import { clip, storable } from "../../core/text.ts";
import { readText } from "./text-files.ts";
import { defineTool } from "./tool.ts";
import { confine, type Workspace } from "./workspace-paths.ts";

const SHOWN = { files: 500, matches: 200, line: 200 };

const glob = z.string().min(1).max(1000);

/** Globs become regular expressions that run on the host's thread, so only plain ones are taken. */
function checkGlob(pattern: string): void {
  if (isAbsolute(pattern) || /(^|[/\\{,}])\.\.($|[/\\{,}])|[{,][/\\]|^!/.test(pattern)) {
    throw new Refusal("forbidden", "A pattern must stay inside your workspace.");
  }
  const count = (expression: RegExp) => pattern.match(expression)?.length ?? 0;
  if (count(/\*+/g) > 5 || count(/\{/g) > 3 || /[+*@!?]\(/.test(pattern)) {
    throw new Refusal("invalid", "That pattern is too intricate. Use at most 5 wildcards and 3 {a,b} groups.");
  }
}

async function* filesMatching(workspace: Workspace, written: string) {
  const inside = workspace.root + sep;
  const pattern =
    `${written}${sep}` === inside ? "**" : written.startsWith(inside) ? `./${written.slice(inside.length)}` : written;
  checkGlob(pattern);
  // Brackets are a class of characters, or a folder's name, such as `[id]`.
  const readings = [/[()]/g, /[()[\]]/g].map((marks) => pattern.replace(marks, "\\$&"));
  const names = await globby([...new Set(readings)], {
    cwd: workspace.root,
    dot: true,
    baseNameMatch: true,
    gitignore: true,
    followSymbolicLinks: false,
    suppressErrors: true,
    ignore: ["**/.git/**", "**/node_modules/**"],
  });
  for (const name of names.map((it) => it.replace(/^\.\//, "")).sort()) {
    const file = unlessRefused(() => confine(workspace, name, "read"));
    if (file) yield { name, file };
  }
}

const listing = (lines: string[], most: number) =>
  lines.slice(0, most).join("\n") + (lines.length > most ? "\n[There are more. Narrow the pattern.]" : "") ||
  "Nothing matches.";

function aroundMatch(line: string, expression: RE2JS): string {
  if (line.length <= SHOWN.line) return line;
  const matcher = expression.matcher(line);
  const start = matcher.find() ? Math.max(matcher.start() - SHOWN.line / 4, 0) : 0;
  return storable(clip(`${start > 0 ? "…" : ""}${line.slice(start)}`, SHOWN.line));
}

export const findFiles = defineTool({
  name: "find_files",
  description: "List files that match a glob such as src/**/*.ts. Ignored files are left out.",
  input: z.object({ pattern: glob.default("**") }),
  async run(workspace: Workspace, { pattern }) {
    const names: string[] = [];
    for await (const { name } of filesMatching(workspace, pattern)) if (names.push(name) > SHOWN.files) break;
    return listing(names, SHOWN.files);
  },
});

export const searchFiles = defineTool({
  name: "search_files",
  description: "Find lines that match a regular expression (RE2; start with (?i) to ignore case).",
  input: z.object({ pattern: z.string().min(1).max(1000), glob: glob.default("**") }),
  async run(workspace: Workspace, { pattern, glob }) {
    const expression = compilePattern(pattern);
    const matches: string[] = [];
    for await (const { name, file } of filesMatching(workspace, glob)) {
      await setImmediate(undefined, { signal: workspace.turn.signal });
      const text = unlessRefused(() => readText(workspace, file))?.text;
      const lines = text === undefined ? [] : withoutBom(text).split(/\r\n|\r|\n/);
      for (const [index, line] of lines.entries()) {
        if (!expression.test(line)) continue;
        if (matches.push(`${name}:${index + 1}: ${aroundMatch(line, expression)}`) > SHOWN.matches)
          return listing(matches, SHOWN.matches);
      }
    }
    return listing(matches, SHOWN.matches);
  },
});
