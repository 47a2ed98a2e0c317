import { expect, test } from 'vitest';
import { withinLimits } from '../../src/cluster/outside-limits.js';
import { kernelFindings } from '../../src/doctor/hardware.js';
import { machineWith, planOf, refusalOf } from '../support/plans.js';

const HOST = machineWith({ cpus: 16, threads: 2 });

test.each([
  '',
  'running 2\ncpuset 0-1',
  'cpuset 0-15\nquota max 100000',
  'quota -1 100000\nquota 1600000 100000',
])('limits that cannot bind leave the machine whole: %j', (limits) =>
  expect(withinLimits(HOST, limits)).toBe(HOST),
);

test.each([
  ['running 16\ncpuset 4-7', [4, 5, 6, 7]],
  ['quota 550000 100000', [0, 1, 2, 3]],
  ['quota -1 100000\nquota 800000 100000\nquota 200000 50000\ncpuset 8-15', [8, 9, 10, 11]],
  ['quota 50000 100000', [0, 1]],
  ['cpuset 3', [3]],
])('under %j the node gets CPUs %j', (limits, ids) => {
  expect(withinLimits(HOST, limits).cpus.map(({ id }) => id)).toEqual(ids);
});

test('the plan uses only those CPUs, and it and doctor say so', async () => {
  const machine = withinLimits(HOST, 'cpuset 8-15\nquota 400000 100000');
  const message =
    "Under a cpuset of 8-15 and a CPU limit of 4 from outside, the node gets 4 of the host's 16 CPUs (8-11). The host's other work may run on them too.";
  const plan = await planOf({}, machine);
  expect(plan.experiment.reservedCpus).toEqual([8, 9]);
  expect(plan.warnings).toContainEqual({ code: 'outside-limits', message });
  expect(kernelFindings(machine)).toContainEqual(
    expect.objectContaining({ level: 'warning', meaning: message }),
  );
  expect(await refusalOf(() => planOf({ kubelet: { reservedSystemCPUs: '0' } }, machine))).toContain(
    'Choose among 8-11',
  );
});

test('a limit below the two CPUs that a node needs is said to stall it', async () => {
  const plan = await planOf({}, withinLimits(machineWith(), 'quota 150000 100000'));
  expect(plan.warnings.map(({ message }) => message).join()).toContain('can still stall the whole node');
});
