import { expect, test } from 'vitest';
import { configsOf, planOf, podsIn, refusalOf } from '../support/plans.js';

const WORKLOADS = 'workloads: [{ name: npb-cg, resources: { requests: { cpu: 100m } } }]\n';
const namesIn = ({ experiment }) => experiment.variants.map(({ name }) => name);

test('each value is a variant, in the order written', async () => {
  const plan = await planOf(`${WORKLOADS}sweep: { resources.limits.cpu: [null, 2, 500m] }`);
  expect(namesIn(plan)).toEqual(['unset', '2', '500m']);
  expect([0, 1, 2].map((index) => podsIn(plan, index)[0].probed.main.quota?.cpus)).toEqual([
    undefined,
    2,
    0.5,
  ]);
});

test('a sweep is crossed with the variants, and its key may be nested', async () => {
  const plan = await planOf(
    `${WORKLOADS}variants: [{ name: a }, { name: b, threads: 2 }]\nsweep: { kubelet: { maxPods: [50, 60] } }`,
  );
  expect(namesIn(plan)).toEqual(['a-50', 'a-60', 'b-50', 'b-60']);
  expect(configsOf(plan).map(({ maxPods }) => maxPods)).toEqual([50, 60, 50, 60]);
  expect(plan.job.sweep['b-50']).toEqual({ base: 'b', values: { 'kubelet.maxPods': 50 } });
});

test('versions stay as typed, and a secret is no name', async () => {
  const versions = await planOf(`${WORKLOADS}sweep: { kubernetes: [1.30, 1.31] }`);
  expect(namesIn(versions)).toEqual(['1.30', '1.31']);
  const tokens = await planOf(`${WORKLOADS}sweep: { env.HF_TOKEN: [abcdef123, ghijkl456] }`);
  expect(namesIn(tokens)).toEqual(['value1', 'value2']);
});

test.for([
  ['sweep: { threads: [1] }', /:2: .*at least two values/],
  ['sweep: { threads: [1, 2, 1] }', /:2: .*twice/],
  ['sweep: { cpuCFSQuota: [true, false] }', /Did you mean kubelet\.cpuCFSQuota/],
  ['sweep: { thread: [1, 2] }', /:2: .*Did you mean threads/],
  ['sweep:\n  resources.limits.cpu:\n    - 1\n    - lots', /:5: .*like 500m/],
  [`sweep: { threads: [${[...Array(33).keys()].join()}] }`, /33 variants, past the limit of 32/],
])('%s is refused at its line', async ([sweep, message]) => {
  expect(await refusalOf(() => planOf(WORKLOADS + sweep))).toMatch(message);
});
