import { expect, test } from 'vitest';
import { describeDifference, runDifferences } from '../../src/analysis/comparability.js';
import { compareRuns } from '../../src/analysis/compare.js';
import { MACHINE, syntheticSet } from '../support/result-sets.js';

const onMachine = (changes) =>
  syntheticSet({ run: { fingerprint: { machine: { ...MACHINE, ...changes } } } });
const withWorkload = (changes) => {
  const set = syntheticSet();
  Object.assign(set.run.workloads[0], changes);
  return set;
};

test('two runs are compared unpaired, each variant with its namesake', () => {
  const { comparisons, notices } = compareRuns(
    syntheticSet(),
    syntheticSet({ variants: { static: 1.2, none: 1 }, seed: 2 }),
  );
  expect(comparisons).toMatchObject([
    { baseline: 'before/static', candidate: 'after/static', paired: false, verdict: 'worse' },
    { baseline: 'before/none', candidate: 'after/none', paired: false, verdict: 'same' },
  ]);
  expect(notices).toMatchObject([{ code: 'unpaired' }]);
});

test.each([
  ['CPU model: Synthetic CPU → Other', syntheticSet(), onMachine({ cpuModel: 'Other' })],
  ['topology: 2 CPUs', syntheticSet(), onMachine({ cpus: MACHINE.cpus.slice(1) })],
  ['memory: 8.00 GiB → 16.0 GiB', syntheticSet(), onMachine({ memoryBytes: 2 ** 34 })],
  [
    'provider: local → process (no Kubernetes)',
    syntheticSet(),
    syntheticSet({ run: { provider: 'process' } }),
  ],
  ['cgroup version: 2 → 1', syntheticSet(), onMachine({ cgroupVersion: 1 })],
  ['npb-cg digest: a → b', withWorkload({ digest: 'a' }), withWorkload({ digest: 'b' })],
  [
    'npb-cg params: class=A → class=B',
    withWorkload({ params: { class: 'A' } }),
    withWorkload({ params: { class: 'B' } }),
  ],
])('runs are refused, unless forced, for %s', (difference, before, after) => {
  expect(() => compareRuns(before, after)).toThrow(
    expect.objectContaining({ code: 'run', message: expect.stringContaining(difference) }),
  );
  expect(compareRuns(before, after, { force: true }).notices).toContainEqual(
    expect.objectContaining({ code: 'forced' }),
  );
});

test('a new kernel or kubelet is listed but allowed, and a little less memory is no difference', () => {
  const run = (kernel, memoryBytes, digest) =>
    syntheticSet({
      run: {
        fingerprint: {
          machine: { ...MACHINE, kernel, memoryBytes },
          variants: { none: { kubelet: { version: '1.34.3', digest } } },
        },
      },
    }).run;
  const differences = runDifferences(run('6.1', 8e9, 'a'), run('6.8', 7.99e9, 'b'));
  expect(differences.map(describeDifference)).toEqual([
    'kernel: 6.1 → 6.8',
    'none kubelet: 1.34.3 (a) → 1.34.3 (b)',
  ]);
  expect(differences.some(({ blocking }) => blocking)).toBe(false);
});

test('imports of one variant each are compared whatever their names, with a warning about the hardware', () => {
  const [before, after] = [{ a: 1 }, { b: 2 }].map((variants) => syntheticSet({ variants, paired: false }));
  const { comparisons, warnings } = compareRuns(before, after);
  expect(comparisons[0].verdict).toBe('worse');
  expect(warnings[0].code).toBe('unknown-hardware');
});

test('runs with nothing in common are refused', () => {
  const renamed = syntheticSet({ variants: { a: 1, b: 1 } });
  expect(() => compareRuns(syntheticSet(), renamed)).toThrow('share no variant');
  expect(compareRuns(syntheticSet(), renamed, { baseline: 'none' }).pairs).toHaveLength(2);
  expect(() => compareRuns(syntheticSet(), syntheticSet({ workloads: ['other'] }))).toThrow(
    'share no workload',
  );
});
