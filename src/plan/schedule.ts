import { shuffle } from 'simple-statistics';
import { seededRandom } from '../base/random.js';

export interface Round<Variant, Case> {
  number: number;
  variants: Variant[];
  /** The same order for every variant of the round. */
  cases: Case[];
}

/**
 * The rounds are the rows of random Latin squares, so every variant takes every position equally often. They are
 * then shuffled: a square's rows side by side would let one disturbance count against a variant twice, and the
 * tests take rounds to be independent.
 */
export function scheduleRounds<Variant, Case>(
  variants: Variant[],
  cases: Case[],
  rounds: number,
  seed: number,
): Round<Variant, Case>[] {
  const random = seededRandom(seed);
  const positions = variants.map((_, index) => index);
  const orders: Variant[][] = [];
  while (orders.length < rounds) {
    const symbols = shuffle(variants, random);
    const columns = shuffle(positions, random);
    for (const row of shuffle(positions, random))
      orders.push(columns.map((column) => symbols[(row + column) % variants.length]!));
  }
  return shuffle(orders.slice(0, rounds), random).map((order, index) => ({
    number: index + 1,
    variants: order,
    cases: shuffle(cases, random),
  }));
}
