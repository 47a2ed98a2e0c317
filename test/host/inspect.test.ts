import { expect, test } from 'vitest';
import { threadsPerCore } from '../../src/base/machine.js';
import { parseMachine } from '../../src/host/inspect.js';

const SYS = '/sys/devices/system';

test('siblings with distant numbers form one core, and offline CPUs are left out', () => {
  const topology = [0, 1, 2, 3].flatMap((cpu) => [
    `${SYS}/cpu/cpu${cpu}/topology/thread_siblings_list:${cpu % 2},${(cpu % 2) + 2}`,
    `${SYS}/cpu/cpu${cpu}/topology/physical_package_id:${cpu % 2}`,
  ]);
  const facts = [
    'system:Linux',
    'architecture:aarch64',
    'cgroup:2',
    'model name\t: Big: CPU',
    'MemTotal:   2048 kB',
    `${SYS}/cpu/online:0-3`,
  ];
  const machine = parseMachine(
    [
      ...facts,
      ...topology,
      `${SYS}/cpu/cpu4/topology/physical_package_id:0`,
      `${SYS}/node/node1/cpulist:1,3`,
    ].join('\n'),
  );
  expect(machine).toMatchObject({
    architecture: 'arm64',
    cpuModel: 'Big: CPU',
    memoryBytes: 2 ** 21,
    cgroupVersion: 2,
  });
  expect(machine.cpus.map(({ core, socket, numaNode }) => `${core}${socket}${numaNode}`)).toEqual([
    '000',
    '111',
    '000',
    '111',
  ]);
  expect(threadsPerCore(machine)).toBe(2);
});

test('another system is refused', () => {
  expect(() => parseMachine('system:Darwin')).toThrow('A node needs Linux, and this target runs Darwin.');
});
