import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseNodeUsage, parsePodCpu } from '../../src/cluster/cgroup-figures.js';

const amount = fc.nat();

test("a pod's quota and throttling read the same in cgroup v1 and v2", () => {
  const microseconds = fc.integer({ min: 1000, max: 1e6 });
  fc.assert(
    fc.property(
      fc.option(microseconds),
      microseconds,
      amount,
      amount,
      (quota, period, throttledUs, other) => {
        const v1 = `cpu.cfs_quota_us ${quota ?? -1}\ncpu.cfs_period_us ${period}\ncpu.stat nr_throttled ${other}\ncpu.stat throttled_time ${throttledUs}000`;
        const v2 = `cpu.max ${quota ?? 'max'} ${period}\ncpu.stat usage_usec ${other}\ncpu.stat throttled_usec ${throttledUs}`;
        for (const text of [v1, v2])
          expect(parsePodCpu(text)).toEqual({
            quotaCpus: quota && quota / period,
            throttledSeconds: throttledUs / 1e6,
          });
      },
    ),
    { seed: 1 },
  );
});

test("each daemon's usage is found in either version, among keys that start alike", () => {
  fc.assert(
    fc.property(amount, amount, amount, (cpuUs, bytes, other) => {
      const v1 = (group) =>
        [`usage_ns ${cpuUs}000`, `total_rss_huge ${other}`, `total_rss ${bytes}`].map(
          (line) => `${group} ${line}`,
        );
      const v2 = (group) =>
        [`usage_usec ${cpuUs}`, `anon_thp ${other}`, `anon ${bytes}`].map((line) => `${group} ${line}`);
      const usage = { cpuSeconds: cpuUs / 1e6, memoryBytes: bytes };
      expect(parseNodeUsage(v1('kubelet').join('\n'))).toEqual({ kubelet: usage, runtime: {} });
      expect(parseNodeUsage(v2('runtime').join('\n'))).toEqual({ kubelet: {}, runtime: usage });
    }),
    { seed: 1 },
  );
});

test('a cgroup that cannot be read gives no figures', () => {
  expect(parsePodCpu('')).toEqual({ quotaCpus: undefined, throttledSeconds: undefined });
});
