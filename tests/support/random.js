// Seeded randomness for property tests. GYRE_SEED tries another seed.
const SEED = Number(process.env.GYRE_SEED ?? 1);

function makeRandom(seed = SEED) {
  let state = seed >>> 0;
  /** From 0 up to 1. A Weyl sequence through a 32-bit mixer. */
  function fraction() {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }
  /** Both ends included. */
  const integer = (min, max) => min + Math.floor(fraction() * (max - min + 1));
  const array = (length, make) => Array.from({ length }, (_, index) => make(index));
  return {
    seed,
    fraction,
    integer,
    array,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[integer(0, items.length - 1)],
    bytes: (length) => Buffer.from(array(length, () => integer(0, 255))),
    /** Cuts a string or a buffer into pieces of 1 to `longest` elements. */
    split(whole, longest = whole.length) {
      const pieces = [];
      for (let at = 0; at < whole.length; at += pieces.at(-1).length) {
        pieces.push(whole.slice(at, at + integer(1, longest)));
      }
      return pieces;
    },
  };
}

module.exports = { makeRandom };
