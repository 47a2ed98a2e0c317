import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { formatCpuList, parseCpuList } from '../../src/base/cpuset.js';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { inspectMachine } from '../../src/host/inspect.js';
import { localHost } from '../../src/host/local.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { BINARY_OPTIONS } from '../support/kubelets.js';
import { hostState, NONE, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';

beforeEach(requireNode);

const RUN = ['run', 'job.yaml', '--out', 'out'];

test('a real kubelet pins under static and shares under none, and the host is left as it was', async () => {
  const before = hostState();
  const workloads = [
    { ...TINY_WORKLOAD, scenarios: ['alone', 'aggressor', 'colocated'] },
    { name: 'latency', cpus: 1, threads: 2, params: { duration: 0.5 }, scenarios: ['alone'] },
  ];
  const cwd = folderWith({ 'job.yaml': { rounds: 1, variants: [NONE, STATIC], workloads } });
  const { exitCode, stdout, stderr } = await nodebench(RUN, { cwd });
  expect(exitCode, stderr).toBe(0);
  expect(hostState()).toBe(before);

  const allCpus = (await inspectMachine(localHost)).cpus.map(({ id }) => id);
  const trials = readTrials(join(cwd, 'out'));
  expect(trials.map(({ status, reason }) => reason ?? status)).toEqual(Array(8).fill('ok'));
  const of = (variant, workload, scenario) =>
    trials.find(
      (each) => each.variant === variant && each.workload === workload && each.scenario === scenario,
    );
  const [shared, pinned] = [of('none', 'npb-cg', 'aggressor'), of('static', 'npb-cg', 'aggressor')];
  expect(shared).toMatchObject({
    placement: { cpus: formatCpuList(allCpus), exclusive: false, quotaCpus: 1, podQuotaCpus: 1 },
    labels: { threads: '1' },
  });
  expect(pinned.placement).toMatchObject({
    cpus: expect.stringMatching(/^[1-9]\d*$/),
    exclusive: true,
    quotaCpus: null,
  });
  expect(parseCpuList(pinned.neighbour.cpus)).toEqual(
    allCpus.filter((cpu) => `${cpu}` !== pinned.placement.cpus),
  );
  for (const name of [
    'time_s',
    'cpu_s',
    'pod_start_s',
    'peak_memory_bytes',
    'kubelet_memory_bytes',
    'neighbour_work_per_s',
  ]) {
    expect(pinned.metrics[name], name).toBeGreaterThan(0);
  }
  expect(of('static', 'latency', 'alone').metrics.throttled_s).toBe(0);
  expect(stdout).toMatch(/1 exclusive CPU under static/);

  const { fingerprint, status } = readRun(join(cwd, 'out'));
  expect([status, fingerprint.variants.static.kubeletConfig.cpuManagerPolicy]).toEqual([
    'complete',
    'static',
  ]);
  expect(readFileSync(join(cwd, 'out/run.json'), 'utf8')).not.toMatch(/PRIVATE KEY|client-key-data/);
});

test('each way that a workload can go wrong costs that trial only, with its reason and log', async () => {
  const misbehaving = (as, rest = {}) => ({ path: 'misbehave', as, params: { how: as }, cpus: 1, ...rest });
  const workloads = [
    ...['fine', 'wrong', 'crash', 'oom', 'silent', 'flood'].map((how) => misbehaving(how)),
    misbehaving('hang', { timeout: '1s' }),
    misbehaving('missing', { command: ['/absent'] }),
    misbehaving('too-big', { cpus: 9999, expect: 'rejected' }),
    misbehaving('lonely', {
      scenarios: ['colocated'],
      neighbour: { path: 'misbehave', params: { how: 'crash' } },
    }),
    { name: 'density', params: { pods: 3, batch: 2, background: 1 } },
  ];
  const cwd = folderWith({
    'job.yaml': {
      rounds: 1,
      variants: [STATIC],
      kubelet: { kubeReserved: { cpu: '100m' } },
      scenarios: ['alone'],
      workloads,
    },
    'misbehave/misbehave.c': readFileSync(new URL('misbehave.c', import.meta.url)),
    'misbehave/workload.yaml': {
      name: 'misbehave',
      build: { sources: ['misbehave.c'] },
      params: { how: {} },
      args: ['{{how}}', '$(HOME) $$'],
      memory: '32Mi',
      metrics: { time_s: { unit: 's' } },
      check: { field: 'verified' },
    },
  });
  const { exitCode, stderr } = await nodebench(RUN, { cwd });
  expect(exitCode, stderr).toBe(0);

  const trials = Object.fromEntries(readTrials(join(cwd, 'out')).map((trial) => [trial.workload, trial]));
  const outcome = (status, reason) => ({ status, reason: expect.stringContaining(reason) });
  expect(trials).toMatchObject({
    fine: { status: 'ok' },
    wrong: outcome('invalid', 'the sum is off'),
    crash: outcome('failed', 'SIGSEGV'),
    oom: outcome('failed', 'out of memory'),
    silent: outcome('invalid', 'lacks time_s'),
    flood: outcome('failed', 'more than 8 MiB'),
    hang: outcome('failed', 'timed out after 1s'),
    missing: outcome('failed', 'No such file'),
    'too-big': { status: 'rejected', metrics: {} },
    lonely: outcome('invalid', 'its neighbour failed'),
    density: {
      status: 'ok',
      metrics: { pod_start_p50_ms: expect.any(Number), kubelet_cpu_s: expect.any(Number) },
    },
  });
  for (const name of ['fine', 'crash', 'oom', 'hang', 'flood']) {
    expect(readFileSync(join(cwd, 'out', trials[name].log), 'utf8')).toContain('started with $(HOME) $$');
  }
});

test.for([
  [
    { cpuManagerPolicy: 'static', cpuManagerPolicyOptions: { 'no-such-option': true } },
    /kubelet ended unexpectedly: .*no-such-option.*\n.*variant bad/,
  ],
  [{ imaginarySetting: true }, /not configured as asked: it does not know imaginarySetting/],
])('a kubelet given %j ends the run with exit 3 and the cause', async ([kubelet, message]) => {
  const before = hostState();
  // The plan would refuse these for a release. A user's own build has the last word.
  const { path } = await resolveKubernetesBinary('kubelet', DEFAULT_KUBERNETES, BINARY_OPTIONS);
  const cwd = folderWith({
    'job.yaml': {
      variants: [{ name: 'fine' }, { name: 'bad', kubelet, kubeletBinary: path }],
      workloads: [TINY_WORKLOAD],
    },
  });
  const { exitCode, stderr } = await nodebench(RUN, { cwd });
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(join(cwd, 'out/logs/round-1/bad/node/kubelet.log'))).toBe(true);
  expect(hostState()).toBe(before);
});
