import { isAbsolute } from "node:path";
import { setImmediate } from "node:timers/promises";
import { globby } from "globby";
import { z } from "zod";
import { Refusal, unlessRefused } from "../../core/errors.ts";
import { compilePattern } from "../../core/linear-regex.ts";
import { clip } from "../../core/text.ts";
import { confine, type Workspace } from "./confine.ts";
import { readText } from "./files.ts";
import { defineTool } from "./tool.ts";

const SHOWN = { files: 500, matches: 200, line: 200 };

const glob = z.string().min(1).max(200);

/** Globs become regular expressions that run on the host's thread, so only plain ones are taken. */
function checkGlob(pattern: string): void {
  if (isAbsolute(pattern) || pattern.includes("..") || /[{,][/\\]|^!/.test(pattern)) {
    throw new Refusal("forbidden", "A pattern must stay inside your workspace.");
  }
  const count = (expression: RegExp) => pattern.match(expression)?.length ?? 0;
  if (count(/\*+/g) > 5 || count(/\{/g) > 3 || /[+*@!?]\(/.test(pattern)) {
    throw new Refusal("invalid", "That pattern is too intricate. Use at most 5 wildcards and 3 {a,b} groups.");
  }
}

async function* filesMatching(workspace: Workspace, pattern: string) {
  checkGlob(pattern);
  const names = await globby(pattern.replace(/[()]/g, "\\$&"), {
    cwd: workspace.root,
    dot: true,
    baseNameMatch: true,
    gitignore: true,
    followSymbolicLinks: false,
    suppressErrors: true,
    ignore: ["**/.git/**", "**/node_modules/**"],
  });
  for (const name of names.sort()) {
    const file = unlessRefused(() => confine(workspace, name, "read"));
    if (file) yield { name, file };
  }
}

const listing = (lines: string[], most: number) =>
  lines.slice(0, most).join("\n") + (lines.length > most ? "\n[There are more. Narrow the pattern.]" : "") ||
  "Nothing matches.";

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
      const lines =
        unlessRefused(() => readText(workspace, file))
          ?.replace(/^\ufeff/, "")
          .split(/\r?\n/) ?? [];
      for (const [index, line] of lines.entries()) {
        if (!expression.test(line)) continue;
        if (matches.push(`${name}:${index + 1}: ${clip(line, SHOWN.line)}`) > SHOWN.matches)
          return listing(matches, SHOWN.matches);
      }
    }
    return listing(matches, SHOWN.matches);
  },
});
