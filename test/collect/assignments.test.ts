import { expect, test } from 'vitest';
import { witnessPlacement } from '../../src/collect/assignments.js';

const POD = { namespace: 'bench', pod: 'pod-2' };
const PINNED = { cpus: '2-3', exclusive: true, memoryNodes: '0' };

function witness(placement, assigned) {
  const evidence = { placement: { ...placement } };
  witnessPlacement(evidence, [{ ...POD, cpus: [], memoryNodes: [], devices: [], ...assigned }], POD);
  return evidence.placement.assigned;
}

test("the kubelet's account is recorded when it agrees with the kernel's", () => {
  expect(witness(PINNED, { cpus: [2, 3], memoryNodes: [0] })).toEqual({
    cpus: '2-3',
    memoryNodes: '0',
    devices: [],
  });
  expect(witness({ cpus: '0-3', exclusive: false, memoryNodes: '0-1' }, {}).cpus).toBe('');
});

test.each([
  [PINNED, { cpus: [4, 5] }, /pinned to CPUs 2-3, but .* gives it CPUs 4-5/],
  [PINNED, {}, /gives it no CPUs of its own/],
  [{ cpus: '0-3', exclusive: false }, { cpus: [1] }, /shared CPUs 0-3, but .* gives it CPUs 1/],
  [PINNED, { cpus: [2, 3], memoryNodes: [1] }, /NUMA nodes 0, but .* gives it 1/],
  [PINNED, { namespace: 'other', cpus: [2, 3] }, /does not list its pod/],
])('the placement %j is invalid when the kubelet says %j', (placement, assigned, reason) => {
  expect(() => witness(placement, assigned)).toThrow(
    expect.objectContaining({ status: 'invalid', kind: 'placement', message: expect.stringMatching(reason) }),
  );
});
