import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { MACHINE, probed, syntheticSet } from '../support/result-sets.js';

const findings = (options) =>
  compareVariants(syntheticSet({ variants: { old: 1, new: 1 }, ...options })).findings;
const messages = (options) => findings(options).map(({ message }) => message);
const byVariant =
  (old, fresh) =>
  ({ variant }) =>
    variant === 'old' ? old : fresh;
const pinned = (placement) => ({ placement: { cpus: '1', exclusive: true, ...placement } });

test('variants that behave alike have no findings', () => {
  expect(findings({ trial: probed })).toEqual([]);
});

test('a quota that one release drops is one finding for all the workloads that show it', () => {
  const trial = byVariant(
    pinned({ quotaCpus: 1, podQuotaCpus: 1 }),
    pinned({ quotaCpus: null, podQuotaCpus: null }),
  );
  expect(findings({ workloads: ['a', 'b'], trial })).toMatchObject([
    {
      kind: 'quota',
      message: 'The CFS quota of container and pod differs: 1 CPU under old, unlimited under new.',
      cases: [{ workload: 'a' }, { workload: 'b' }],
      regression: false,
    },
  ]);
});

test('a quota that could not be read is not a quota that was dropped', () => {
  expect(findings({ trial: byVariant(pinned({ quotaCpus: 1 }), pinned({})) })).toEqual([]);
});

test('placements differ by what the CPUs share, not by their numbers', () => {
  const cpus = Array.from({ length: 16 }, (_, id) => ({ id, core: id, socket: 0, numaNode: 0, l3: id >> 3 }));
  const run = { fingerprint: { machine: { ...MACHINE, cpus } } };
  expect(messages({ run, trial: byVariant(pinned({ cpus: '1-7' }), pinned({ cpus: '8-14' })) })).toEqual([]);
  expect(messages({ run, trial: byVariant(pinned({ cpus: '1-7' }), pinned({ cpus: '5-11' })) })).toEqual([
    'Placement differs: 7 exclusive CPUs on 1 L3 cache under old, 7 exclusive CPUs on 2 L3 caches under new.',
  ]);
});

test('a pod that only one variant rejects is a change in admission', () => {
  expect(
    findings({ trial: byVariant({}, { status: 'rejected', reason: 'SMTAlignmentError' }) }),
  ).toMatchObject([
    {
      kind: 'admission',
      message:
        'The pod was rejected in 10 of 10 trials under new, against 0 of 10 under old: SMTAlignmentError.',
    },
  ]);
});

test('unequal thread counts are flagged as confounded', () => {
  const trial = byVariant({ labels: { threads: '40' } }, { labels: { threads: '2' } });
  expect(findings({ trial })).toMatchObject([
    { kind: 'confounded', message: expect.stringContaining('40 under old but 2 under new') },
  ]);
});

test('effective settings are findings only where the job did not ask for them', () => {
  const run = {
    variants: [{ name: 'old' }, { name: 'new', kubelet: { featureGates: { A: true } } }],
    fingerprint: {
      variants: {
        old: { kubeletConfig: { failCgroupV1: false, tlsCertFile: '/a/cert', port: 1 } },
        new: {
          kubeletConfig: {
            added: 1,
            failCgroupV1: true,
            tlsCertFile: '/b/cert',
            port: 2,
            featureGates: { A: true },
          },
        },
      },
    },
  };
  expect(messages({ run })).toEqual([
    'Effective kubelet defaults differ from old to new: failCgroupV1: false → true; added: unset → 1.',
  ]);
});
