import { shuffle } from 'simple-statistics';
import { seededRandom } from '../base/random.js';

export interface Round<Variant, Case> {
  number: number;
  variants: Variant[];
  /** The same order for every variant of the round. */
  cases: Case[];
}

/**
 * Each block of as many rounds as there are variants is a random Latin square, so every variant takes every
 * position equally often, and a run that stops early is still nearly balanced.
 */
export function scheduleRounds<Variant, Case>(
  variants: Variant[],
  cases: Case[],
  rounds: number,
  seed: number,
): Round<Variant, Case>[] {
  const random = seededRandom(seed);
  const positions = variants.map((_, index) => index);
  const schedule: Round<Variant, Case>[] = [];
  while (schedule.length < rounds) {
    const symbols = shuffle(variants, random);
    const columns = shuffle(positions, random);
    for (const row of shuffle(positions, random)) {
      const order = columns.map((column) => symbols[(row + column) % variants.length]!);
      schedule.push({ number: schedule.length + 1, variants: order, cases: shuffle(cases, random) });
    }
  }
  return schedule.slice(0, rounds);
}
