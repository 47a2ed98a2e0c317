import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { beforeEach, expect, test } from 'vitest';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { frozenNodes } from '../support/faults/frozen-nodes.js';
import { GatedJob } from '../support/faults/gated-job.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode, STATIC } from '../support/node.js';
import { descendantsOf, named, send, whileRunning } from '../support/processes.js';

beforeEach(requireNode);

test('slices leave out frozen time, and a workload that sleeps or stops by the clock goes back to whole trials', async () => {
  const before = hostState();
  const paced = (as, args) => ({ path: 'paced', as, args, cpus: 1 });
  const cwd = folderWith({
    'job.yaml': {
      rounds: 3,
      kubelet: STATIC.kubelet,
      variants: [
        { name: 'short', env: { CPU_MS: 300 } },
        { name: 'long', env: { CPU_MS: 450 } },
      ],
      workloads: [
        { ...paced('busy', ['0']), scenarios: ['aggressor'] },
        paced('sleepy', ['300']),
        { ...paced('clocked', ['0']), env: { BY_CLOCK: 1 }, primary: 'wall_s' },
        { ...paced('untimed', ['0']), primary: 'wall_s' },
      ],
      scenarios: ['alone'],
    },
    'paced/paced.c': readFileSync(new URL('paced.c', import.meta.url)),
    'paced/workload.yaml': {
      name: 'paced',
      build: { sources: ['paced.c'] },
      memory: '32Mi',
      metrics: { time_s: { unit: 's' }, work_per_s: { unit: 'work/s' } },
      timed: ['time_s', 'work_per_s'],
    },
  });
  const { exitCode, stderr } = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(exitCode, stderr).toBe(0);
  const trials = readTrials(join(cwd, 'out'));
  expect(trials.map(({ status }) => status)).toEqual(Array(24).fill('ok'));

  const isSliced = ({ interleave }) => interleave === 'slices';
  const believed = trials.filter(isSliced).filter(({ workload }) => workload !== 'busy');
  expect(new Set(believed.map(({ workload }) => workload))).toEqual(new Set(['untimed']));
  // The aggressor drives the host's processes onto the exclusive CPU, so these slices are often refused.
  const superseded = readFileSync(join(cwd, 'out/superseded.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const sliced = [...trials, ...superseded].filter(isSliced).filter(({ workload }) => workload === 'busy');
  // With frozen time in, each of these would be near 2 or a half.
  const typical = (ratio) => median(sliced.map(({ metrics }) => ratio(metrics)));
  expect(
    typical(({ wall_s, cpu_s, steal_s, runqueue_wait_s }) => (wall_s - steal_s - runqueue_wait_s) / cpu_s),
  ).toBeCloseTo(1, 1);
  expect(typical(({ time_s, wall_s }) => time_s / wall_s)).toBeCloseTo(1, 1);
  expect(typical(({ work_per_s, time_s }) => work_per_s * time_s)).toBeCloseTo(1, 5);
  expect(typical(({ foreign_cpu_s, cpu_s }) => foreign_cpu_s / cpu_s)).toBeLessThan(0.3);
  expect(typical(({ neighbour_cpu_ratio }) => neighbour_cpu_ratio)).toBeGreaterThan(0.6);
  const nodes = trials.filter(({ variant, workload }) => variant === 'short' && workload === 'busy');
  expect(nodes.map(({ residentNode }) => residentNode)).toEqual([0, 1, 0]);

  for (const { workload, metrics } of trials)
    expect(metrics.wall_s - metrics.cpu_s > 0.29).toBe(workload === 'sleepy');
  expect(readRun(join(cwd, 'out')).warnings).toContainEqual({
    code: 'slices-given-up',
    message: expect.stringMatching(/^sleepy, alone runs in whole trials from round 2 on.* slept/),
  });
  for (const { variant, metrics } of trials.filter(({ workload }) => workload === 'clocked'))
    expect(metrics.wall_s).toBeGreaterThan(variant === 'short' ? 0.3 : 0.45);
  expect(superseded.map(({ reason }) => reason)).toContainEqual(expect.stringContaining('stop by the clock'));
  expect(hostState()).toBe(before);
});

test('a frozen node goes with a killed harness, a killed freezer, and a killed process tree', async () => {
  const before = hostState();
  const job = new GatedJob({ rounds: 1 });
  const measuringBesideFrozen = async (run) => {
    await job.measuring(run);
    await whileRunning(run, () => frozenNodes().length === 1);
  };
  const freezerOf = (run) =>
    descendantsOf(run.pid).find(
      (each) =>
        named('freezer')(each) && readFileSync(`/proc/${each.pid}/cmdline`, 'utf8').split('\0').length === 2,
    );

  const orphaned = job.start();
  await measuringBesideFrozen(orphaned);
  await send('SIGKILL', freezerOf(orphaned), orphaned);
  await expect.poll(hostState, { timeout: 60_000 }).toBe(before);

  const killed = job.resume();
  await measuringBesideFrozen(killed);
  const tree = [killed, ...descendantsOf(killed.pid)];
  await send('SIGSTOP', ...tree);
  await send('SIGKILL', ...tree);
  await killed;
  expect(frozenNodes()).toHaveLength(1);

  // What is left must not pass for another kubelet.
  const bereft = job.resume();
  await measuringBesideFrozen(bereft);
  await send('SIGKILL', freezerOf(bereft));
  const { exitCode, stderr } = await bereft;
  expect(stderr).toMatch(/Removed nodebench-node-.*error: The freezer of the nodes on this machine ended/s);
  expect(exitCode).toBe(3);
  await expect.poll(hostState, { timeout: 30_000 }).toBe(before);
});
