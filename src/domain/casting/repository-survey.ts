import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { parseYaml } from "../../core/documents.ts";
import { Folder } from "../../core/folder.ts";
import type { Limits } from "../../core/limits.ts";
import { clip } from "../../core/text.ts";
import type { CatalogRole } from "../teams/catalog.ts";

/** What a workspace shows of the work that it needs. */
export interface Survey {
  files: string[];
  /** Those that the catalog knows. */
  dependencies: string[];
  readme: string;
  isPartial: boolean;
}

const LOOK = { entries: 5000, manifests: 40, bytes: 256 * 1024, readmeCharacters: 2000 };

const NEVER = [".git", "node_modules", "vendor", ".venv", "__pycache__", ".squad", ".agentweaver"];

/** With `.gitignore` and the top README, the only files that are opened. */
const MANIFEST =
  /^(package\.json|pyproject\.toml|requirements[\w-]*\.txt|go\.mod|cargo\.toml|gemfile|pom\.xml|build\.gradle(\.kts)?|composer\.json|pubspec\.yaml|mix\.exs|.+\.csproj)$/i;

type Rules = { folder: string; patterns: Ignore }[];

/** The nearest `.gitignore` that has a view on the path decides. */
function isIgnored(rules: Rules, path: string): boolean {
  const verdicts = rules.map(({ folder, patterns }) => patterns.test(path.slice(folder.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

export const patternsOf = (patterns: string | string[]) => ignore({ allowRelativePaths: true }).add(patterns);

/** Breadth first, so that a bounded look still sees every part of a large repository. */
async function listFiles(workspace: Folder): Promise<{ files: string[]; isPartial: boolean }> {
  const files: string[] = [];
  const queue: { folder: string; rules: Rules }[] = [{ folder: "", rules: [] }];
  let seen = 0;
  for (const { folder, rules: inherited } of queue) {
    const patterns = workspace.read(`${folder}.gitignore`, patternsOf);
    const rules = patterns ? [...inherited, { folder, patterns }] : inherited;
    const entries = await readdir(join(workspace.root, folder), { withFileTypes: true }).catch(() => []);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (++seen > LOOK.entries) return { files, isPartial: true };
      const path = `${folder}${entry.name}${entry.isDirectory() ? "/" : ""}`;
      if (NEVER.includes(entry.name) || isIgnored(rules, path)) continue;
      if (entry.isDirectory()) queue.push({ folder: path, rules });
      else if (entry.isFile()) files.push(path);
    }
  }
  return { files, isPartial: false };
}

function packagesIn(path: string, text: string): string[] {
  if (basename(path) !== "package.json") return text.toLowerCase().match(/[\w-]+/g) ?? [];
  const { dependencies, devDependencies } = Object(parseYaml(text));
  return Object.keys({ ...dependencies, ...devDependencies });
}

export async function survey(root: string, roles: CatalogRole[], limits: Limits): Promise<Survey> {
  const workspace = new Folder(root, { ...limits, file: LOOK.bytes });
  const { files, isPartial } = await listFiles(workspace);
  const manifests = files.filter((path) => MANIFEST.test(basename(path))).slice(0, LOOK.manifests);
  const mentioned = new Set(manifests.flatMap((path) => workspace.read(path, (text) => packagesIn(path, text)) ?? []));
  const readme = files.find((path) => /^readme(\.(md|rst|txt))?$/i.test(path));
  return {
    files,
    isPartial,
    dependencies: [...new Set(roles.flatMap((role) => role.dependencies))].filter((name) => mentioned.has(name)),
    readme: (readme && workspace.read(readme, (text) => clip(text, LOOK.readmeCharacters))) ?? "",
  };
}
