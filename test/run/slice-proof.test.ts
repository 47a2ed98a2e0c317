import { expect, test } from 'vitest';
import { doubtAboutSlices, doubtAgainstWhole } from '../../src/run/slice-proof.js';
import { SliceTally } from '../../src/run/slice-tally.js';

const QUIET = {
  wall_s: 1,
  cpu_s: 0.998,
  steal_s: 0,
  runqueue_wait_s: 0.001,
  waiting_ratio: 0.001,
  throttled_periods_count: 0,
  pod_throttled_s: 0,
};
const trialOf = (variant, metrics = {}, placement = {}) => ({
  variant,
  metrics: { ...QUIET, ...metrics },
  placement: { cpus: '0-1', quotaCpus: 1, ...placement },
});
const doubtWith = (...changes) => doubtAboutSlices([trialOf('a'), trialOf('b', ...changes)]);

test('work that had its CPU is believed, however long it took', () => {
  expect(doubtWith()).toBeUndefined();
  expect(doubtWith({ wall_s: 3, cpu_s: 2.99 })).toBeUndefined();
  expect(doubtWith({ cpu_s: 0.8, steal_s: 0.2 })).toBeUndefined();
});

test.each([
  [{ throttled_periods_count: 1 }, {}, 'under b it was throttled'],
  [{ pod_throttled_s: 0.01 }, {}, 'under b it was throttled'],
  [{ cpu_s: 1.9 }, {}, 'more CPU than its quota would allow'],
  [{ waiting_ratio: 0.04, runqueue_wait_s: 0.04 }, {}, 'waited for a CPU 4% of the time'],
  [{ cpu_s: 0.9 }, {}, 'slept or was blocked 10% of the time'],
  [{ waiting_ratio: undefined }, {}, 'could not be read'],
  [{}, { quotaCpus: null }, 'its quota differed'],
  [{}, { cpus: '1' }, 'its CPUs or'],
])('%o %o is refused', (metrics, placement, doubt) => {
  expect(doubtWith(metrics, placement)).toContain(doubt);
});

test.each([
  ['x', false],
  ['xx', true],
  ['....x..x', false],
  ['..x.x', true],
])('after rounds that went %s, giving up is %s', (rounds, hasGivenUp) => {
  const [tally, each] = [new SliceTally(), {}];
  for (const round of rounds.split('')) tally.count(each, round === 'x');
  expect(tally.hasGivenUp(each)).toBe(hasGivenUp);
});

test.each([
  [1, 1.2, 'ok', undefined],
  [1, 0.5, 'ok', undefined],
  [0.002, 0.004, 'ok', undefined],
  [0.75, 1.5, 'ok', expect.stringMatching(/^under b it ran for 750 ms, but for 1.50 s .* by the clock$/)],
  [1, 1, 'failed', expect.stringMatching(/^under b .* gave no result$/)],
])('%s s in slices against %s s in a whole trial that is %s', (sliced, unbroken, status, doubt) => {
  const whole = [
    { ...trialOf('b', { wall_s: unbroken }), status },
    { ...trialOf('a'), status: 'ok' },
  ];
  expect(doubtAgainstWhole([trialOf('a'), trialOf('b', { wall_s: sliced })], whole)).toEqual(doubt);
});
