import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadJob, loadJobOrFleet } from '../../src/job/load.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { folderWith } from '../support/folder.js';
import { refusalOf } from '../support/plans.js';

const TEMPLATE = `rounds: 7
timeouts: { node: 9m, pod: 8m }
kubelet: { cpuCFSQuota: false, maxPods: 50 }
variants: [{ name: a }, { name: b, kubelet: { maxPods: null } }]
workloads:
  - { name: npb-cg, cpus: 1, params: { class: S } }
  - { name: npb-cg, as: again }
`;

const jobFile = (text) => join(folderWith({ 'job.yaml': TEMPLATE + text }), 'job.yaml');
const overriding = (overrides) =>
  `targets:\n  - name: one\n  - name: two\n    overrides:\n      ${overrides}\n`;

test('overrides are merged over the job for their own target, and leave all else alone', async () => {
  const path = jobFile(`targets:
  - name: plain
  - name: big
    provider: gce
    machineType: c3-standard-22
    overrides:
      rounds: 12
      timeouts: { pod: 1m }
      kubelet: { maxPods: 200 }
      variants: { b: { kubelet: { cpuCFSQuota: null } } }
      workloads: { npb-cg: { cpus: 8 }, again: { params: { class: B } } }
`);
  const { targets, concurrency } = await loadJobOrFleet(path);
  const [plain, big] = targets.map(({ job }) => job.spec);
  expect(concurrency).toBe(4);
  expect(plain).toEqual({ ...(await loadJob(jobFile(''))).spec, name: 'job.plain' });
  expect(big).toEqual({
    ...plain,
    name: 'job.big',
    target: expect.objectContaining({ provider: 'gce', machineType: 'c3-standard-22' }),
    rounds: 12,
    timeouts: { node: '9m', pod: '1m' },
    kubelet: { cpuCFSQuota: false, maxPods: 200 },
    variants: [plain.variants[0], { name: 'b', kubelet: { maxPods: null, cpuCFSQuota: null } }],
    workloads: [
      { name: 'npb-cg', cpus: '8', params: { class: 'S' } },
      { name: 'npb-cg', as: 'again', params: { class: 'B' } },
    ],
  });
});

test('the command line wins over a target, chooses one, or replaces them all', async () => {
  const path = jobFile(overriding('rounds: 12'));
  expect((await loadJob(path, { target: 'two' })).spec.rounds).toBe(12);
  expect((await loadJob(path, { target: 'two', rounds: 3 })).spec.rounds).toBe(3);
  expect((await loadJobOrFleet(path, { provider: 'process' })).spec).toMatchObject({
    name: 'job',
    rounds: 7,
  });
  expect(await refusalOf(() => loadJob(path))).toMatch(/Choose one with --target: one, two\./);
  expect(await refusalOf(() => loadJob(path, { target: 'tow' }))).toMatch(/no target tow/);
  expect(await refusalOf(() => loadJob(jobFile(''), { target: 'two' }))).toMatch(/has no `targets`/);
});

test.for([
  [
    overriding('workloads: { npb-cq: { cpus: 2 } }'),
    /:12: target two overrides npb-cq, .* Did you mean npb-cg\?/,
  ],
  [overriding('variants: { patched: {} }'), /:12: target two overrides patched, .* Use one of: a, b\./],
  [overriding('workloads: { again: { params: { clas: A } } }'), /:12: npb-cg has no parameter clas\./],
  [overriding('workloads: { again: { cpu: 2 } }'), /:12: unknown key "cpu".* Did you mean cpus\?/],
  [overriding('round: 3'), /:12: unknown key "round".* Did you mean rounds\?/],
  [overriding('scenarios: [alone, alone]'), /:12: alone is listed twice/],
  ['targets: [{ name: a, provider: gce, machinetype: x }]', /:8: unknown key .* Did you mean machineType\?/],
  ['targets: [{ name: a, provider: ssh }]', /targets\[0\]\.host is missing/],
  ['targets: [{ name: a, provider: kubeconfig }]', /no default cluster is assumed/],
  ['targets: [{ provider: local }]', /targets\[0\]\.name is missing/],
  ['targets: [{ name: box }, { name: Box }]', /box is listed twice/],
  ['targets: [{ name: ../up }]', /starting with a letter or digit/],
  ['targets: [{ name: report.html }]', /names a folder/],
  ['targets: []', /must not be empty/],
  ['targets: [{ name: a }]\ntarget: { provider: local }', /:9: target and targets/],
  ['concurrency: 2', /this job has none/],
])('%j is refused at its line', async ([text, refusal]) => {
  const load = async () => {
    for (const { job } of (await loadJobOrFleet(jobFile(text))).targets) await loadWorkloads(job);
  };
  expect(await refusalOf(load)).toMatch(refusal);
});
