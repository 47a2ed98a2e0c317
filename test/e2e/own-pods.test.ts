import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { DEPLOYMENT, PASSWORD } from '../support/deployment.js';
import { folderWith } from '../support/folder.js';
import { needProgram } from '../support/images.js';
import { requireNode, STATIC } from '../support/node.js';

const example = (name) => readFileSync(packagePath(`jobs/examples/${name}`), 'utf8');
const workloadOf = (name) => parse(example(`${name}.yaml`)).workloads[0];

/** Runs one round, and keeps all that the tests read, since the folder goes with the first of them. */
async function runOnce(job, files = {}) {
  const folder = folderWith({ 'job.yaml': { scenarios: ['alone'], rounds: 1, ...job }, ...files });
  const out = join(folder, 'out');
  const { all } = await nodebench(['run', 'job.yaml', '--out', out, '--details'], { cwd: folder, all: true });
  const stored = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const texts = Object.fromEntries(
    stored.map(({ parentPath, name }) => [
      join(parentPath, name).slice(out.length + 1),
      readFileSync(join(parentPath, name), 'utf8'),
    ]),
  );
  const trials = readTrials(out);
  const trialOf = (workload, variant) =>
    trials.find((trial) => trial.workload === workload && (!variant || trial.variant === variant));
  return { printed: all, texts, run: readRun(out), trialOf };
}

describe('on one node under the static policy', () => {
  let result;
  beforeEach(async (context) => {
    await requireNode(context);
    const busybox = needProgram(context, 'busybox', 'busybox-static');
    for (const program of [
      'redis-server',
      'redis-benchmark',
      'nginx',
      'wrk',
      'sysbench',
      'fio',
      'cyclictest',
    ])
      needProgram(context, program);
    const shell = (script) => ({ binary: busybox, args: ['sh', '-c', script] });
    const unpinned = { cpus: '100m', expect: 'shared', port: 8080 };
    result ??= await runOnce(
      {
        variants: [{ ...STATIC, kubelet: { ...STATIC.kubelet, cpuManagerReconcilePeriod: '1s' } }],
        images: { 'example.com/shop:1': { binary: busybox } },
        workloads: [
          {
            name: 'shop',
            manifest: 'shop.yaml',
            primary: 'wall_s',
            load: { ...shell('wget -qO- http://shop:8080/index.html'), check: { pattern: 'hello' } },
          },
          ...['redis', 'nginx'].map((name) => ({ ...workloadOf(name), expect: 'shared' })),
          ...['sysbench', 'fio', 'cyclictest'].map(workloadOf),
          {
            name: 'dies',
            ...shell('echo last words; nc -l -p 8080; exit 3'),
            ...unpinned,
            primary: 'wall_s',
            load: shell('echo bye | nc {{server}} 8080; sleep 60'),
          },
          {
            name: 'deaf',
            ...shell('echo starting; httpd -f -p 127.0.0.1:8080'),
            ...unpinned,
            timeout: '2s',
            primary: 'wall_s',
            load: shell('echo {{server}}'),
          },
        ],
      },
      { 'shop.yaml': DEPLOYMENT, 'nginx.conf': example('nginx.conf') },
    );
  });

  test('a Deployment runs unchanged, with every container where the kubelet should put it', () => {
    const trial = result.trialOf('shop');
    expect(trial, result.printed).toMatchObject({ status: 'ok', placement: { exclusive: true } });
    const others = Object.fromEntries(trial.containers.map((each) => [each.container, each.placement]));
    expect(Object.keys(others).sort()).toEqual(['agent', 'copy', 'logs', 'main']);
    expect(others.agent).toMatchObject({ exclusive: false, quotaCpus: 0.1, quotaPeriodMs: 100 });
    for (const name of ['agent', 'logs', 'main']) expect(others[name].cpus).not.toBe(trial.placement.cpus);
    expect(result.printed).toMatch(/one pod runs, not 3;\s+nodeSelector\s+left\s+out/);
  });

  test('its secret reaches the pod, and nothing that is stored or printed', () => {
    expect(result.texts['logs/round-1/static/shop.alone.log']).toMatch(
      new RegExp(`user 1000, word .* of ${PASSWORD.length}`),
    );
    const everything = [result.printed, ...Object.values(result.texts)].join();
    for (const spelling of [PASSWORD, btoa(PASSWORD)]) expect(everything).not.toContain(spelling);
  });

  test.for([
    ['redis', ['requests_per_s', 'p99_ms', 'load_cpu_ratio']],
    ['nginx', ['requests_per_s', 'cpu_s']],
    ['sysbench', ['events_per_s']],
    ['fio', ['reads_per_s']],
  ])('the example for %s gives its metrics', ([name, metrics]) => {
    const trial = result.trialOf(name);
    expect(trial.status, trial.reason).toBe('ok');
    for (const metric of metrics) expect(trial.metrics[metric]).toBeGreaterThan(0);
  });

  test('the example for cyclictest gives its metrics, where a pod may be real-time', ({ skip }) => {
    skip(existsSync('/sys/fs/cgroup/cpu/cpu.rt_runtime_us'), 'this kernel gives pods no real-time budget');
    expect(result.trialOf('cyclictest').metrics.max_us).toBeGreaterThan(0);
  });

  test('a disk benchmark names its file system, and a load on shared CPUs is flagged', () => {
    expect(result.trialOf('fio').labels.file_system).toMatch(/^(?!tmpfs)\w+/);
    expect(result.printed).toMatch(/load\s+shared\s+CPUs/);
  });

  test.for([
    ['dies', /server ended early.*code 3/, 'last words'],
    ['deaf', /not ready after 2s.*loopback only/, 'starting'],
  ])('the server that %s fails its trial, with its log', ([name, reason, log]) => {
    expect(result.trialOf(name)).toMatchObject({ status: 'failed', reason: expect.stringMatching(reason) });
    expect(result.texts[`logs/round-1/static/${name}.alone.log`]).toContain(log);
  });
});

test('a sweep of limits and seccomp runs on one kubelet, and a tight limit shows in the tail', async (context) => {
  await requireNode(context);
  const { trialOf, printed, texts } = await runOnce({
    kubelet: { cpuCFSQuotaPeriod: '50ms', featureGates: { CustomCPUCFSQuotaPeriod: true } },
    variants: [
      { name: 'filtered', pod: { securityContext: { seccompProfile: { type: 'RuntimeDefault' } } } },
    ],
    sweep: { 'resources.limits.cpu': [null, '50m'] },
    workloads: [
      { name: 'http-server', resources: { requests: { cpu: '50m' } }, load: { params: { duration: 1 } } },
    ],
  });
  const [free, tight] = ['unset', '50m'].map((value) => trialOf('http-server', `filtered-${value}`));
  expect(free, printed).toMatchObject({ status: 'ok', placement: { quotaCpus: null } });
  expect(tight).toMatchObject({ status: 'ok', placement: { quotaCpus: 0.05, quotaPeriodMs: 50 } });
  expect(tight.metrics.throttled_s).toBeGreaterThan(0);
  expect(tight.metrics.p99_ms).toBeGreaterThan(free.metrics.p99_ms);
  expect(
    Object.values(texts)
      .join()
      .match(/"Started kubelet"/g),
  ).toHaveLength(1);
});

test('the example for cyclictest reads its output as a plain process', async (context) => {
  await requireNode(context);
  needProgram(context, 'cyclictest', 'rt-tests');
  const { trialOf, printed } = await runOnce({
    target: { provider: 'process' },
    variants: [{ name: 'plain' }],
    workloads: [{ ...workloadOf('cyclictest'), pod: undefined }],
  });
  const { status, metrics } = trialOf('cyclictest');
  expect(status, printed).toBe('ok');
  expect(metrics.max_us).toBeGreaterThanOrEqual(metrics.mean_us);
});
