import fc from "fast-check";
import { expect, test } from "vitest";
import { name as memberName } from "../../../src/core/fields.ts";
import { readSettings } from "../../../src/core/settings.ts";
import { nameKey } from "../../../src/core/text.ts";
import { chooseUniverse, drawNames } from "../../../src/domain/casting/cast-names.ts";
import { readCatalog } from "../../../src/domain/teams/catalog.ts";
import { folder } from "../../support/places.ts";

const shipped = () => readCatalog(readSettings({ TROUPE_HOME: folder() }));

test("the shipped catalog is whole, and no two roles share a sentence", () => {
  const { roles, scenarios, universes, skipped } = shipped();
  expect(skipped).toEqual([]);
  expect(roles.length).toBeGreaterThanOrEqual(28);
  expect(new Set(roles.map((role) => role.area))).toEqual(
    new Set(["software", "data", "operations", "security", "research", "writing", "product"]),
  );
  for (const { charter } of roles) expect(charter.match(/^## /gm)).toHaveLength(5);
  const lines = roles.flatMap(({ charter }) => charter.split("\n").filter((line) => line.length > 30));
  expect(new Set(lines).size).toBe(lines.length);
  expect(scenarios.length).toBeGreaterThanOrEqual(8);
  expect(roles.map((role) => role.id)).toEqual(expect.arrayContaining(scenarios.flatMap((it) => it.roles)));
  expect(universes.filter(({ names }) => new Set(names.map(nameKey)).size >= 24).length).toBeGreaterThanOrEqual(12);
});

test("names are valid, new in any letter case, and the same each time, however small the pool", () => {
  const names = fc.array(fc.constantFrom("Vega", "VEGA", "vega-2", "Lyra", "Scribe", "host", "tester", "x".repeat(64)));
  fc.assert(
    fc.property(names, names, fc.nat(30), fc.string(), (pool, used, count, seed) => {
      const roles = Array(count).fill("tester");
      const drawn = drawNames(pool, roles, used, seed);
      expect(drawNames(pool, roles, used, seed)).toEqual(drawn);
      const taken = new Set([...used, "scribe", "host"].map(nameKey));
      expect(new Set(drawn.map(nameKey).filter((name) => !taken.has(name))).size).toBe(count);
      for (const name of drawn) memberName.parse(name);
    }),
  );
});

test("a universe comes from the policy, and one that the team has not had goes first", () => {
  const { universes } = shipped();
  const ids = universes.map(({ id }) => id).filter((id) => id !== "plain");
  fc.assert(
    fc.property(fc.subarray(ids, { minLength: 1 }), fc.subarray(ids), fc.string(), (policy, history, seed) => {
      const { id } = chooseUniverse(universes, { policy, history, seed });
      const fresh = policy.filter((allowed) => !history.includes(allowed));
      expect(fresh.length > 0 ? fresh : policy).toContain(id);
      expect(chooseUniverse(universes.toReversed(), { policy, history, seed }).id).toBe(id);
    }),
  );
});
