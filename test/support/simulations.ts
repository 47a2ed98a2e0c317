import { seededRandom } from '../../src/base/random.js';
import { logarithms, testShift, testSpread } from '../../src/stats/shift.js';
import { seededNormal } from './result-sets.js';

/** Each makes a machine: a function that gives the time of the next trial of identical work. */
export const NOISES = {
  skewed: (seed: number) => {
    const normal = seededNormal(seed);
    return () => 1 + 0.05 * Math.exp(normal());
  },
  drifting: (seed: number) => {
    const normal = seededNormal(seed);
    let level = 0;
    return () => Math.exp((level = 0.98 * level + 0.02 * normal()) + 0.01 * normal());
  },
};

export function replay(times: number[]) {
  let next = 0;
  return () => times[next++ % times.length];
}

/** Runs experiments of balanced, shuffled rounds, and gives the shares that alarm and that cover the truth. */
export function simulate(nextTime: () => number, { experiments = 2000, rounds = 10, factor = 1 } = {}) {
  const random = seededRandom(5);
  let [alarms, covered, spreadAlarms] = [0, 0, 0];
  for (let experiment = 0; experiment < experiments; experiment++) {
    const order = Array.from({ length: rounds }, (_, round) => ({
      baselineFirst: round % 2 === 0,
      key: random(),
    }));
    const samples = { baseline: [], candidate: [], paired: true };
    for (const { baselineFirst } of order.sort((a, b) => a.key - b.key)) {
      const [first, second] = [nextTime(), nextTime()];
      samples.baseline.push(baselineFirst ? first : second);
      samples.candidate.push((baselineFirst ? second : first) * factor);
    }
    const { p, interval } = testShift(logarithms(samples));
    if (p < 0.05) alarms++;
    if (interval[0] <= Math.log(factor) && Math.log(factor) <= interval[1]) covered++;
    if (testSpread(logarithms(samples)).p < 0.05) spreadAlarms++;
    // Shifts where in a replayed series the next experiment starts.
    nextTime();
    if (random() < 0.5) nextTime();
  }
  return {
    alarms: alarms / experiments,
    covered: covered / experiments,
    spreadAlarms: spreadAlarms / experiments,
  };
}
