import { expect, test } from 'vitest';
import { parseCpuList } from '../../src/base/cpuset.js';
import { proveConfig } from '../../src/run/config-proof.js';
import { movementProblem, placementProblem } from '../../src/run/placement-proof.js';
import { NONE, STATIC } from '../support/node.js';
import { sighting } from '../support/placements.js';
import { planOf } from '../support/plans.js';

const strict = {
  name: 'strict',
  kubelet: { ...STATIC.kubelet, cpuManagerPolicyOptions: { 'strict-cpu-reservation': true } },
};
const plan = await planOf({ variants: [NONE, STATIC, strict], workloads: [{ name: 'npb-cg', cpus: 1 }] });
const variant = (name) => plan.experiment.variants.find((each) => each.name === name);
const expectedUnder = (name) => plan.experiment.cases[1].plans[name].pods.map(({ probed }) => probed.main);

test.each([
  ['none', '0-3', undefined],
  [
    'none',
    '0',
    'it should share CPUs 0-3, but it ran on CPUs 0; CPUs 1-3 have leaked, or another container holds them',
  ],
  ['static', '2', undefined],
  ['static', '0-3', 'it should be pinned to 1 CPU, but it ran on CPUs 0-3'],
  ['static', '0', 'it was pinned to reserved CPUs 0'],
])('under %s, a workload on CPUs %s: %s', (name, cpus, problem) => {
  expect(placementProblem(sighting(parseCpuList(cpus), expectedUnder(name)[0]), [], variant(name))).toBe(
    problem,
  );
});

test.each([
  ['static', '0,2-3', undefined],
  ['static', '0-3', 'its neighbour should share CPUs 0,2-3, but it ran on CPUs 0-3'],
  ['strict', '0,2-3', 'its neighbour should share CPUs 2-3, but it ran on CPUs 0,2-3'],
  ['strict', '2-3', undefined],
  [
    'static',
    '0,2',
    'its neighbour should share CPUs 0,2-3, but it ran on CPUs 0,2; CPUs 3 have leaked, or another container holds them',
  ],
])('under %s with CPU 1 exclusive, a neighbour on %s: %s', (name, cpus, problem) => {
  const [measured, beside] = expectedUnder(name);
  const neighbour = sighting(parseCpuList(cpus), beside, {}, 'its neighbour');
  expect(placementProblem(neighbour, [sighting([1], measured)], variant(name))).toBe(problem);
});

test('a cpuset that moves during the trial fails the proof', () => {
  expect(movementProblem({ cpus: [10, 86] }, { cpus: parseCpuList('2-75,78-151') })).toBe(
    'its CPUs changed from 10,86 to 2-75,78-151 while it ran',
  );
});

test("the kubelet's own spellings and omitted empty values count as what was asked", () => {
  const asked = {
    cpuManagerReconcilePeriod: '1m',
    reservedSystemCPUs: '0,1',
    podsPerCore: 0,
    featureGates: { A: true },
    reservedMemory: [{ numaNode: 0, limits: { memory: '1024Mi' } }],
  };
  const effective = {
    cpuManagerReconcilePeriod: '1m0s',
    reservedSystemCPUs: '0-1',
    featureGates: { A: true, B: false },
    reservedMemory: [{ numaNode: 0, limits: { memory: '1Gi' } }],
  };
  expect(() => proveConfig('v', asked, effective)).not.toThrow();
});

test.each([
  [
    { cpuManagerPolicy: 'static' },
    { cpuManagerPolicy: 'none' },
    'cpuManagerPolicy should be "static", and is "none"',
  ],
  [
    { cpuManagerPolicyOptions: { a: 'true' } },
    {},
    'cpuManagerPolicyOptions.a should be "true", and is not set',
  ],
  [{ futurePolicy: false }, {}, 'it does not know futurePolicy'],
])('a setting that never reached the kubelet stops the run (%j)', (asked, effective, message) => {
  expect(() => proveConfig('v', asked, effective)).toThrow(message);
});
