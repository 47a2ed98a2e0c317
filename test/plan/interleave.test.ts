import { expect, test } from 'vitest';
import { residentNodeOf } from '../../src/experiment/residence.js';
import { renderPlan } from '../../src/plan/render.js';
import { NONE, STATIC } from '../support/node.js';
import { machineWith, planOf, refusalOf } from '../support/plans.js';

const TWIN = { name: 'twin', kubelet: { ...STATIC.kubelet, maxPods: 111 } };
const PINNED = { variants: [STATIC, TWIN], scenarios: ['alone'] };
const UNPINNED = { variants: [NONE, { name: 'twin', kubelet: { maxPods: 111 } }], scenarios: ['alone'] };
const KIND = { name: 'kind', capabilities: { kubernetes: true, configuresKubelet: true } };
const only = (name, fields = {}) => ({ workloads: [{ name, ...fields }] });
const gating = (metric) => ({ gate: { metrics: [{ metric }] } });

test.each([
  ['pinned work', PINNED, 'slices', 2],
  ['pinned work beside a neighbour', { ...PINNED, scenarios: ['aggressor'] }, 'slices', 2],
  ['one thread alone on shared CPUs', { ...UNPINNED, ...only('npb-cg', { cpus: 1 }) }, 'slices', 2],
  ['a change of placement', { scenarios: ['alone'] }, 'trials: its CPUs or its quota differ', 2],
  ['contention', { ...UNPINNED, scenarios: ['aggressor'] }, 'trials: it shares its CPUs', 2],
  [
    'more threads than quota',
    { ...UNPINNED, ...only('npb-cg', { cpus: 1, threads: 2 }) },
    'trials: its quota',
    2,
  ],
  ['latencies', { ...PINNED, ...only('latency'), budget: '1m' }, 'trials: its own p99_ms', 2],
  ['a server', { ...PINNED, ...only('http-server', { cpus: 1 }) }, 'trials: it is measured by the clock', 2],
  ['a disk', { ...PINNED, ...only('npb-cg', { disk: '/data' }) }, 'trials: its disk', 2],
  [
    'step times in a job of fixed rounds',
    { ...PINNED, ...only('wide-deep') },
    'trials: its own step_p50_ms',
    2,
  ],
  ['step times that do not gate', { ...PINNED, ...only('wide-deep'), budget: '1m' }, 'slices', 2],
  [
    'step times that gate',
    { ...PINNED, ...only('wide-deep'), budget: '1m', ...gating('step_p99_ms') },
    'trials: its own step_p99_ms',
    2,
  ],
  ['pod starts', { ...PINNED, ...only('pod-startup') }, "rounds: it measures the node's daemons", 1],
  ['a profile', { ...PINNED, profile: true }, "rounds: it measures the node's daemons", 1],
  ["the kubelet's memory", { ...PINNED, ...gating('kubelet_memory_bytes') }, 'rounds', 1],
  ['a job that asks for rounds', { ...PINNED, interleave: 'rounds' }, 'rounds', 1],
  ['a job that asks for trials', { ...PINNED, interleave: 'trials' }, 'trials', 2],
  [
    'seven nodes',
    { ...PINNED, variants: [STATIC], sweep: { 'kubelet.maxPods': [11, 12, 13, 14, 15, 16, 17] } },
    'rounds: at most 6',
    1,
  ],
])('%s', async (_, job, turns, residentNodes) => {
  const plan = await planOf(job);
  expect(renderPlan(plan)).toContain(`takes turns by ${turns}`);
  expect(plan.experiment.residentNodes).toBe(residentNodes);
});

test('variants that differ only in their pods share one node, unless they are sliced', async () => {
  const variants = [{ name: 'a' }, { name: 'b', resources: { limits: { cpu: null } } }];
  const { experiment } = await planOf({ variants, scenarios: ['alone'] });
  expect(experiment).toMatchObject({ residentNodes: 1, cases: [{ interleave: 'trials' }] });
});

test('slices that would mislead are refused, with the reason', async () => {
  expect(await refusalOf(() => planOf({ interleave: 'slices' }))).toMatch(
    /slices would mislead for npb-cg, alone: its CPUs or its quota differ.*Use `auto`/,
  );
});

test('a provider that cannot freeze falls back to restarts, and says so', async () => {
  const plan = await planOf({ ...PINNED, interleave: 'slices' }, machineWith(), KIND);
  expect(plan.experiment).toMatchObject({ residentNodes: 1, cases: [{ interleave: 'rounds' }] });
  expect(plan.warnings).toContainEqual({
    code: 'not-resident',
    message: expect.stringContaining('the kind provider cannot freeze a node'),
  });
});

test('sliced variants change nodes, every round if that is free, and never share one', async () => {
  const nodesOf = async (variants) => {
    const { experiment } = await planOf({ ...PINNED, variants });
    const inRound = (_, index) =>
      variants.map(({ name }) => residentNodeOf(experiment, name, index + 1)).join('');
    return Array.from({ length: 7 }, inRound).join(' ');
  };
  expect(await nodesOf([STATIC, { ...STATIC, name: 'again' }])).toBe('01 10 01 10 01 10 01');
  expect(await nodesOf([STATIC, TWIN])).toBe('01 01 01 01 01 10 10');
});

test.each([['loss'], ['time']])('%s cannot be `timed`', async (metric) => {
  expect(await refusalOf(() => planOf(only('wide-deep', { timed: [metric] })))).toMatch(
    `${metric} is not a time or a rate`,
  );
});
