/** The same choices on every run with this seed. */
export function seeded(seed) {
  let state = (seed % 2147483646) + 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return Object.assign(next, {
    between: (least, most) => least + next() * (most - least),
    pick: (items) => items[Math.floor(next() * items.length)],
    /** Another stream, so that one client's choices do not depend on how fast another runs. */
    fork: () => seeded(Math.floor(next() * 2 ** 30) * 7919),
  });
}

export const SEED = Number(process.env.SEED ?? 20261225);
