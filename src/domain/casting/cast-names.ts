import { digest } from "../../core/id.ts";
import { nameKey } from "../../core/text.ts";
import type { Universe } from "../teams/catalog.ts";
import { isReserved } from "../teams/system-agents.ts";

// How a team gets its universe and its members their names. The same inputs always give the same answer.

const shuffled = <Item>(items: Item[], seed: string, key: (item: Item) => string) =>
  items
    .map((item) => ({ item, place: digest(`${seed}\n${key(item)}`) }))
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .map(({ item }) => item);

interface Choice {
  /** The ids that the team allows. Empty allows all. */
  policy: string[];
  /** The universes of its earlier casts. */
  history: string[];
  seed: string;
}

/** The allowed universe that the team has used least. One with no names of its own is taken only if there is no other. */
export function chooseUniverse(universes: Universe[], { policy, history, seed }: Choice): Universe | undefined {
  const allowed = universes.filter(({ id }) => policy.length === 0 || policy.includes(id));
  const uses = ({ id, names }: Universe) => (names.length > 0 ? history.filter((used) => used === id).length : 1e9);
  return shuffled(allowed, seed, ({ id }) => id).sort((a, b) => uses(a) - uses(b))[0];
}

/**
 * One new name for each role. A pool that has run out goes round again with numbers, and an empty one names members
 * after their roles.
 */
export function drawNames(pool: string[], roleIds: string[], used: string[], seed: string): string[] {
  const taken = new Set(used.map(nameKey));
  const order = shuffled(pool, seed, nameKey);
  return roleIds.map((roleId) => {
    const stems = order.length > 0 ? order : [roleId];
    for (let round = 1; ; round++) {
      const names = stems.map((stem) => (round === 1 ? stem : `${[...stem].slice(0, 56).join("")}-${round}`));
      const name = names.find((candidate) => !taken.has(nameKey(candidate)) && !isReserved(candidate));
      if (!name) continue;
      taken.add(nameKey(name));
      return name;
    }
  });
}
