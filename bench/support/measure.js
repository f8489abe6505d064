import { seeded } from "../../test/support/random.js";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The mean milliseconds that each contender takes for an input. They take turns, and the median pass of each counts. */
export async function race(contenders, inputs, passes = 5) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let pass = 0; pass < passes; pass++) {
    for (const [name, work] of Object.entries(contenders)) {
      const start = performance.now();
      for (const input of inputs) await work(input);
      times[name].push((performance.now() - start) / inputs.length);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
}

/** Prints a figure beside its target. A miss makes the run fail. */
export function verdict(what, figure, { atMost = Infinity, atLeast = -Infinity }) {
  const met = figure <= atMost && figure >= atLeast;
  const target = atMost < Infinity ? `at most ${atMost}` : `at least ${atLeast}`;
  console.log(`${met ? "met   " : "MISSED"} ${what}: ${figure.toFixed(3)} (${target})`);
  if (!met) process.exitCode = 1;
}

/** Prints the figures that a verdict is made of. */
export function note(groups) {
  const spell = (figures) =>
    Object.entries(figures).map(([name, figure]) => `${name} ${Number(figure.toPrecision(4))}`);
  for (const [group, figures] of Object.entries(groups)) console.log(`       ${group}: ${spell(figures).join(", ")}`);
}

/** Generated text: words drawn by Zipf's law from a vocabulary of 30,000, without the 100 commonest, which would be stop words. */
export function zipfWords(random = seeded(0)) {
  const word = () => `w${Math.floor(100 * 300 ** random()).toString(36)}x`;
  return (count) => Array.from({ length: count }, word).join(" ");
}
