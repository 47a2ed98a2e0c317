import { seededRandom } from '../../src/base/random.js';
import { scheduleRounds } from '../../src/plan/schedule.js';
import { LOOK_SHARES, planLooks } from '../../src/stats/looks.js';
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

/** Runs experiments in the real order of rounds, and gives the shares that alarm and that cover the truth. */
export function simulate(nextTime: () => number, { experiments = 2000, rounds = 10, factor = 1 } = {}) {
  const random = seededRandom(5);
  let [alarms, covered, spreadAlarms] = [0, 0, 0];
  for (let experiment = 0; experiment < experiments; experiment++) {
    const samples = { baseline: [], candidate: [], paired: true };
    for (const { variants } of scheduleRounds(['baseline', 'candidate'], [], rounds, experiment)) {
      const baselineFirst = variants[0] === 'baseline';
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

/** Looks as a budget does, in runs of identical work. An alarm at any look counts, and so does any interval's miss. */
export function simulateBudget(
  nextTime: () => number,
  { experiments = 2000, rounds = 30, shares = LOOK_SHARES } = {},
) {
  const random = seededRandom(5);
  const looks = [...planLooks(1, rounds).map((round) => [round, shares.early]), [rounds, shares.last]];
  let [alarms, covered] = [0, 0];
  for (let experiment = 0; experiment < experiments; experiment++) {
    const pairs = scheduleRounds([0, 1], [], 4 * rounds, experiment)
      .slice(0, rounds)
      .map(({ variants }) => {
        const times = [nextTime(), nextTime()];
        return variants.map((position) => Math.log(times[position]));
      });
    const tests = looks.map(([round, share]) => {
      const [baseline, candidate] = [0, 1].map((side) => pairs.slice(0, round).map((pair) => pair[side]));
      return testShift({ baseline, candidate, paired: true, share });
    });
    if (tests.some(({ p }) => p < 0.05)) alarms++;
    if (tests.every(({ interval }) => interval[0] <= 0 && interval[1] >= 0)) covered++;
    for (let skipped = Math.floor(7 * random()); skipped > 0; skipped--) nextTime();
  }
  return { alarms: alarms / experiments, covered: covered / experiments };
}
