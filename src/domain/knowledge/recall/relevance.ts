/** One memory's use of one term, packed into a number that sorts by position. */
export const hitOf = (position: number, count: number, length: number) =>
  position * 2 ** 20 + Math.min(count, 15) * 2 ** 16 + Math.min(length, 2 ** 16 - 1);

export const positionOf = (hit: number) => Math.floor(hit / 2 ** 20);

export interface Postings {
  hits: number[];
  /** How many memories have the term. It is more than there are hits if only the newest were read. */
  frequency: number;
}

/** BM25's usual saturation. Length counts for less than usual, since a longer note mostly says more. */
const K1 = 1.2;
const B = 0.4;

/** What a term is worth to a memory one and two places away from the memory that has it. */
const BORROWED = [0.6, 0.4];

/** Positions this far apart add nothing to each other's rank. */
export const UNRELATED_POSITION_GAP = BORROWED.length + 1;

/**
 * Positions, best first, by BM25. Notes that are written together share a subject without repeating its name, so one
 * may borrow the terms that it lacks from its neighbours, at a discount. It must match a term itself to be ranked at all.
 */
export function rank(terms: Postings[], namespace: { size: number; length: number }): number[] {
  const scores = new Map<number, number>();
  for (const { hits } of terms) for (const hit of hits) scores.set(positionOf(hit), 0);
  const meanLength = namespace.length / namespace.size || 1;
  for (const { hits, frequency } of terms) {
    const rarity = Math.log(1 + (Math.max(namespace.size - frequency, 0) + 0.5) / (frequency + 0.5));
    const worth = new Map<number, number>();
    const offer = (position: number, score: number) => {
      if (scores.has(position) && score > (worth.get(position) ?? 0)) worth.set(position, score);
    };
    for (const hit of hits) {
      const position = positionOf(hit);
      const use = hit - position * 2 ** 20;
      const [count, length] = [use >> 16, use & 0xffff];
      const score = (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + (B * length) / meanLength));
      offer(position, score);
      BORROWED.forEach((share, index) => {
        offer(position - index - 1, score * share);
        offer(position + index + 1, score * share);
      });
    }
    for (const [position, score] of worth) scores.set(position, (scores.get(position) ?? 0) + score);
  }
  return bestFirst(scores);
}

/** Of two that score alike, the newer comes first. */
const bestFirst = (scores: Map<number, number>) =>
  [...scores].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map((entry) => entry[0]);

/** Reciprocal rank fusion, which needs no common scale between words and meanings. */
export function fuse(rankings: number[][]): number[] {
  const scores = new Map<number, number>();
  for (const ranking of rankings) {
    for (const [place, position] of ranking.entries())
      scores.set(position, (scores.get(position) ?? 0) + 1 / (60 + place));
  }
  return bestFirst(scores);
}
