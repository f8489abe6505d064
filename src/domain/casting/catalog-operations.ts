import { z } from "zod";
import { skippedView } from "../../core/folder.ts";
import { everyone, hostOperation } from "../kernel/operation.ts";
import { numericCursor, pageInput, pageOf } from "../kernel/page.ts";
import type { Catalog } from "../teams/catalog.ts";
import { readCatalog } from "../teams/catalog.ts";

const listing = <Name extends string, Item extends z.ZodObject>(
  name: Name,
  description: string,
  item: Item,
  pick: (catalog: Catalog) => z.output<Item>[],
) =>
  hostOperation({
    name,
    description,
    allow: everyone,
    effect: "reads",
    input: z.object(pageInput),
    output: pageOf(item).extend({ skipped: skippedView.describe("Catalog files that could not be read.") }),
    async run({ settings }, { cursor, limit }) {
      const catalog = readCatalog(settings);
      const items = pick(catalog);
      const start = numericCursor(cursor) ?? 0;
      const end = start + limit;
      return {
        items: items.slice(start, end),
        nextCursor: items.length > end ? String(end) : null,
        skipped: catalog.skipped,
      };
    },
  });

const entry = z.object({ id: z.string(), title: z.string() });

export const catalogListRoles = listing(
  "catalog_list_roles",
  "List the roles that members can be cast in.",
  entry.extend({ area: z.string(), summary: z.string() }),
  ({ roles }) => roles.map(({ id, title, area, summary }) => ({ id, title, area, summary })),
);

export const catalogListScenarios = listing(
  "catalog_list_scenarios",
  "List the ready-made teams.",
  entry.extend({ summary: z.string(), roleIds: z.array(z.string()) }),
  ({ scenarios }) => scenarios.map(({ roles, ...scenario }) => ({ ...scenario, roleIds: roles })),
);

export const catalogListUniverses = listing(
  "catalog_list_universes",
  "List the pools that members' names come from.",
  entry.extend({ names: z.array(z.string()) }),
  ({ universes }) => universes,
);
