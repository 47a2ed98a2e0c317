import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCpuList } from '../../src/base/cpuset.js';
import { parseProbeRecord, PROBE_MARKER } from '../../src/pods/probe-record.js';

const figure = fc.double({ min: 0, max: 1e6, noNaN: true });
const placements = fc.record({
  kind: fc.constant('placement'),
  cpus: fc.uniqueArray(fc.nat(300), { minLength: 1 }).map((cpus) => cpus.sort((a, b) => a - b)),
  memory_nodes: fc.constantFrom('', '0', '0-1'),
  quota_cpus: fc.option(figure),
  quota_period_ms: fc.option(figure),
  seccomp: fc.constantFrom(null, 0, 2),
  age_s: figure,
});
const lineOf = (record) => PROBE_MARKER + JSON.stringify({ ...record, cpus: formatCpuList(record.cpus) });

test('a whole record is read exactly, with null for what the probe could not read', () => {
  fc.assert(
    fc.property(placements, (record) => {
      expect(parseProbeRecord(lineOf(record))).toEqual(record);
    }),
    { seed: 1 },
  );
});

test('a record that is cut short, lacks a field or does not start the line is no record', () => {
  const fields = fc.constantFrom('kind', 'memory_nodes', 'quota_cpus', 'quota_period_ms', 'seccomp', 'age_s');
  fc.assert(
    fc.property(placements, fc.nat(), fields, (record, cut, lost) => {
      const line = lineOf(record);
      for (const text of [
        line.slice(0, cut % line.length),
        lineOf({ ...record, [lost]: undefined }),
        `+${line}`,
      ])
        expect(parseProbeRecord(text)).toBeUndefined();
    }),
    { seed: 1 },
  );
});
