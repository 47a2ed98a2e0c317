import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byCore, countDistinct, threadsPerCore } from '../../src/base/machine.js';
import { parseMachine } from '../../src/host/inspect.js';

const SYS = '/sys/devices/system';
const upTo = (max) => fc.integer({ min: 1, max });

test('any topology is read from sysfs, however its CPUs are numbered and its lines ordered', () => {
  const shapes = fc
    .record({ sockets: upTo(2), nodes: upTo(2), caches: upTo(2), cores: upTo(3), threads: upTo(2) })
    .chain((shape) => {
      const length = Object.values(shape).reduce((product, count) => product * count);
      const ids = Array.from({ length }, (_, id) => id);
      return fc.tuple(fc.constant(shape), fc.shuffledSubarray(ids, { minLength: length }));
    });
  fc.assert(
    fc.property(shapes, ([{ sockets, nodes, caches, cores, threads }, ids]) => {
      const perNode = threads * cores * caches;
      const groupOf = (at, size) => ids.slice(at - (at % size), at - (at % size) + size);
      const lines = ids.flatMap((id, at) => [
        `${SYS}/cpu/cpu${id}/topology/thread_siblings_list:${groupOf(at, threads).join()}`,
        `${SYS}/cpu/cpu${id}/topology/physical_package_id:${Math.floor(at / (perNode * nodes))}`,
        `${SYS}/cpu/cpu${id}/cache/index3/shared_cpu_list:${groupOf(at, threads * cores).join()}`,
        `${SYS}/node/node${Math.floor(at / perNode)}/cpulist:${groupOf(at, perNode).join()}`,
      ]);
      const machine = parseMachine(
        [...lines, 'system:Linux', `${SYS}/cpu/online:0-${ids.length - 1}`].join('\n'),
      );

      expect(['socket', 'numaNode', 'l3'].map((level) => countDistinct(machine.cpus, level))).toEqual([
        sockets,
        sockets * nodes,
        sockets * nodes * caches,
      ]);
      expect(threadsPerCore(machine)).toBe(threads);
      expect(ids.map((id) => machine.cpus[id].numaNode)).toEqual(
        ids.map((_, at) => Math.floor(at / perNode)),
      );
      const firstCore = byCore(machine).slice(0, threads);
      expect(new Set(firstCore)).toEqual(new Set(groupOf(ids.indexOf(firstCore[0]), threads)));
    }),
    { seed: 1, numRuns: 50 },
  );
});
