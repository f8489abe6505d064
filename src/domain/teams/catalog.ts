import { join } from "node:path";
import { z } from "zod";
import { parseWith } from "../../core/arguments.ts";
import { frontMatter, parseYaml } from "../../core/documents.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import type { Skipped } from "../../core/folder.ts";
import { Folder } from "../../core/folder.ts";
import type { Limits } from "../../core/limits.ts";
import { checkSize, defaultLimits } from "../../core/limits.ts";
import { distinct } from "../../core/lists.ts";
import { shippedPath } from "../../core/package.ts";
import type { Settings } from "../../core/settings.ts";
import { listOf, nameKey, quote, slugify } from "../../core/text.ts";

const words = field.list.default([]);

const roleShape = z.object({
  title: field.line,
  area: field.line.default("custom"),
  summary: field.text,
  keywords: words.describe("Words in a goal that call for it."),
  files: words.describe("Patterns, as in .gitignore, of the files that call for it."),
  dependencies: words.describe("Packages that call for it."),
  charter: field.text,
});

const scenarioShape = z.object({
  title: field.line,
  summary: z.string().default(""),
  roles: field.list.pipe(z.array(z.string()).min(1)),
});

const universeShape = z.object({ title: field.line, names: field.list.pipe(z.array(field.name)) });

export type CatalogRole = z.output<typeof roleShape> & { id: string };
type Scenario = z.output<typeof scenarioShape> & { id: string };
export type Universe = z.output<typeof universeShape> & { id: string };

export interface Catalog {
  roles: CatalogRole[];
  scenarios: Scenario[];
  universes: Universe[];
  skipped: Skipped;
}

function readItems<Item>(folder: Folder, kind: string, parse: (text: string) => Item) {
  return folder.list(kind).flatMap((file) => {
    const item = /\.(md|ya?ml)$/i.test(file) ? folder.read(`${kind}/${file}`, parse) : undefined;
    return item ? [{ ...item, id: slugify(file.replace(/\.\w+$/, "")) }] : [];
  });
}

function readFrom(root: string, limits: Limits): Catalog {
  const folder = new Folder(root, limits);
  const roles = readItems(folder, "roles", (text) => {
    const { fields, body } = frontMatter(text);
    checkSize(limits, "charter", "The charter", body);
    return parseWith(roleShape, { ...fields, charter: body });
  });
  const scenarios = readItems(folder, "scenarios", (text) => parseWith(scenarioShape, parseYaml(text, "failsafe")));
  const universes = readItems(folder, "universes", (text) => parseWith(universeShape, parseYaml(text, "failsafe")));
  return {
    roles,
    scenarios,
    universes,
    skipped: folder.skipped.map(({ path, reason }) => ({ path: join(root, path), reason })),
  };
}

let shipped: Catalog | undefined;

/** What ships with Troupe, then the user's own files, which are read afresh and replace any of the same name. */
export function readCatalog({ home, limits }: Settings): Catalog {
  shipped ??= readFrom(shippedPath("catalog"), defaultLimits);
  const own = readFrom(join(home, "catalog"), limits);
  const merged = <Item extends { id: string }>(first: Item[], second: Item[]) =>
    distinct([...first, ...second]).sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    roles: merged(shipped.roles, own.roles),
    scenarios: merged(shipped.scenarios, own.scenarios),
    universes: merged(shipped.universes, own.universes),
    skipped: [...shipped.skipped, ...own.skipped],
  };
}

export const findIn = <Item extends { id: string; title: string }>(items: Item[], name: string) =>
  items.find(({ id }) => id === slugify(name).replaceAll("_", "-") || id === slugify(name)) ??
  items.find(({ title }) => nameKey(title) === nameKey(name));

function named<Item extends { id: string; title: string }>(
  { skipped }: Catalog,
  what: string,
  items: Item[],
  name: string,
): Item {
  const item = findIn(items, name);
  if (item) return item;
  const problems = skipped.map(({ path, reason }) => ` ${path} was not read: ${reason}`).join("");
  throw new Refusal(
    "not-found",
    `No ${what} ${quote(name)}. Choose from: ${listOf(items.map(({ id }) => id))}.${problems}`,
  );
}

export const roleNamed = (catalog: Catalog, name: string) => named(catalog, "role", catalog.roles, name);
export const scenarioNamed = (catalog: Catalog, name: string) => named(catalog, "scenario", catalog.scenarios, name);
export const universeNamed = (catalog: Catalog, name: string) => named(catalog, "universe", catalog.universes, name);

/** No model's words are in it. */
export const compileCharter = (role: CatalogRole, name: string, title = role.title) =>
  `# ${name}, ${title}\n\n${role.summary}\n\n${role.charter}`;
