import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeNoise } from '../../src/doctor/noise.js';

const COLUMNS = 'user nice system idle iowait irq softirq steal guest guest_nice'.split(' ');
const BUSY = ['user', 'nice', 'system', 'irq', 'softirq'];

test("load counts /proc/stat's busy columns alone, whatever they stood at before", () => {
  const counters = fc.array(fc.nat(), { minLength: COLUMNS.length, maxLength: COLUMNS.length });
  fc.assert(
    fc.property(counters, fc.constantFrom(...COLUMNS), (before, column) => {
      const after = before.map(
        (ticks, at) => ticks + (COLUMNS[at] === column ? 100 : 0) + (at === 3 ? 100 : 0),
      );
      const findings = judgeNoise(`cpus 4\ncpu  ${before.join(' ')}\ncpu  ${after.join(' ')}`);
      expect(findings.at(-1).found).toBe(`${BUSY.includes(column) ? '2.00' : '0.00'} CPUs busy`);
    }),
    { seed: 1 },
  );
});
