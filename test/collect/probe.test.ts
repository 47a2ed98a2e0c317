import { existsSync } from 'node:fs';
import { execa } from 'execa';
import fc from 'fast-check';
import { sum } from 'simple-statistics';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { addProbeMetrics } from '../../src/collect/probe.js';
import { ProbeSession } from '../../src/pods/probe-session.js';
import { Evidence } from '../../src/collect/evidence.js';
import { ownCpus } from '../../src/host/affinity.js';
import { buildProgram, localCompiler, PROBE } from '../../src/workload/compile.js';
import { folderWith } from '../support/folder.js';
import { builtBinary } from '../support/workloads.js';

beforeEach(({ skip }) => skip(process.platform !== 'linux', 'the probe needs Linux'));

async function startProbe(command, { prefix = [], program = PROBE, env = {} } = {}) {
  const [file, ...args] = [
    ...prefix,
    (await buildProgram(program, await localCompiler())).path,
    '--',
    ...command,
  ];
  const child = execa(file, args, { reject: false, buffer: false, env });
  const session = new ProbeSession((order) => child.stdin.write(order));
  child.stdout.pipe(session.receiver).on('finish', () => session.end());
  onTestFinished(() => void child.stdin.end());
  return { child, session };
}

test('the workload is held until released, and cannot read the orders', async () => {
  const { session } = await startProbe(['sh', '-c', 'cat; printf "no newline" >&2; exit 3']);
  expect((await session.askPlacement()).cpus).toEqual(await ownCpus());
  expect(session.output).toBe('');
  session.release();
  expect(await session.measurement).toMatchObject({ exit_code: 3, signal: null });
  expect(session.output).toBe('no newline\n');
});

test('the wait of threads that have exited is counted, through child processes too', async () => {
  const command = ['sh', '-c', '"$0" --class S; true', await builtBinary('npb-ep')];
  const prefix = ['taskset', '-c', `${(await ownCpus())[0]}`];
  const { session } = await startProbe(command, { prefix, env: { OMP_NUM_THREADS: '4' } });
  session.release();
  const readings = new Evidence();
  addProbeMetrics(readings, await session.measurement);
  // Four threads on one CPU: while one runs, up to three wait.
  expect(readings.metrics.runqueue_wait_s).toBeGreaterThan(readings.metrics.cpu_s);
  expect(readings.lowerBounds).not.toContain('runqueue_wait_s');
});

test('signals reach the workload, and threads lost to one make the wait a lower bound', async () => {
  const { child, session } = await startProbe([
    'sh',
    '-c',
    '"$0" cpu 2 & sleep 0.5; kill -9 $!; wait; echo killed; exec sleep 60',
    await builtBinary('aggressor'),
  ]);
  session.release();
  await expect.poll(() => session.output, { timeout: 30_000 }).toContain('killed');
  child.kill('SIGTERM');
  const [record, readings] = [await session.measurement, new Evidence()];
  addProbeMetrics(readings, record);
  expect(record.signal).toBe(15);
  expect(readings.lowerBounds).toContain('runqueue_wait_s');
});

test('each allowed CPU has its own busy time', async () => {
  const cpus = await ownCpus();
  const { session } = await startProbe([
    'taskset',
    '-c',
    `${cpus.at(-1)}`,
    await builtBinary('npb-ep'),
    '--class',
    'W',
  ]);
  session.release();
  const { each_busy_s, busy_s, cpu_s } = await session.measurement;
  expect(each_busy_s).toHaveLength(cpus.length);
  expect(sum(each_busy_s)).toBeCloseTo(busy_s);
  expect(each_busy_s.at(-1)).toBeGreaterThan(cpu_s / 2);
});

test('what the workload left in the background ends with the probe', async () => {
  const { child, session } = await startProbe([
    'sh',
    '-c',
    "setsid sh -c 'sleep 600 & echo $!; wait' & sleep 0.3",
  ]);
  session.release();
  await Promise.all([session.measurement, session.firstLine]);
  const orphan = `/proc/${Number(session.output)}`;
  expect(existsSync(orphan)).toBe(true);
  child.stdin.end();
  await child;
  expect(existsSync(orphan)).toBe(false);
});

test('a missing program is reported, not hung on', async () => {
  const { session } = await startProbe(['/no/such/program']);
  session.release();
  expect((await session.measurement).start_error).toBe('No such file or directory');
});

test.each([
  [
    'v1',
    {
      'cpu/cpu.cfs_quota_us': '150000',
      'cpu/cpu.cfs_period_us': '100000',
      'cpu/cpu.stat': 'throttled_time 0',
    },
    'echo throttled_time 500000000 > cpu/cpu.stat',
  ],
  [
    'v2',
    { 'cgroup.controllers': 'cpu', 'cpu.max': '150000 100000', 'cpu.stat': 'throttled_usec 0' },
    'echo throttled_usec 500000 > cpu.stat',
  ],
])(
  'cgroup %s files give the same quota and throttling, and an absent one gives no figure',
  async (_, files, throttle) => {
    const root = folderWith(files);
    const program = { ...PROBE, recipe: { ...PROBE.recipe, flags: ['-DCGROUP_ROOT="."'] } };
    const { session } = await startProbe(['sh', '-c', throttle], {
      program,
      prefix: ['env', '--chdir', root],
    });
    session.release();
    expect(await session.measurement).toMatchObject({
      quota_cpus: 1.5,
      throttled_s: 0.5,
      throttled_periods_count: null,
    });
  },
);

test.each([
  [{ 'memory.min': '4096', 'memory.high': '8192', 'memory.swap.max': '0' }, [4096, 8192, 0]],
  [{ 'memory.high': 'max', 'memory.swap.max': 'max' }, [null, 0, -1]],
])('the memory limits %j are read as %j', async (files, figures) => {
  const root = folderWith({ 'cgroup.controllers': 'memory', ...files });
  const program = { ...PROBE, recipe: { ...PROBE.recipe, flags: ['-DCGROUP_ROOT="."'] } };
  const { session } = await startProbe(['true'], { program, prefix: ['env', '--chdir', root] });
  const { memory_min_bytes, memory_high_bytes, swap_max_bytes } = await session.askPlacement();
  expect([memory_min_bytes, memory_high_bytes, swap_max_bytes]).toEqual(figures);
});

test('output is the same however the stream is cut into chunks', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }));
  fc.assert(
    fc.property(lines, fc.integer({ min: 1, max: 9 }), (printed, size) => {
      const text = printed.map((line) => `${line}\n`).join('');
      const [bytes, session] = [Buffer.from(text), new ProbeSession(() => {})];
      for (let at = 0; at < bytes.length; at += size) session.receiver.write(bytes.subarray(at, at + size));
      expect(session.output).toBe(text);
    }),
    { seed: 1 },
  );
});
