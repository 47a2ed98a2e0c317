import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { nodebench, printed, readRun, readTrials } from '../../support/cli.js';
import { folderWith } from '../../support/folder.js';
import { SMALL_JOB } from '../../support/small-job.js';

beforeEach(({ skip }) =>
  skip(process.platform !== 'linux' || availableParallelism() < 2, 'pinning needs Linux and 2 CPUs'),
);

const ONE = { name: 'one', provider: 'process' };
const TWO = { name: 'two', provider: 'process' };
const GONE = { name: 'gone', provider: 'ssh', host: 'ssh://127.0.0.1:1', configFile: '/dev/null' };
const RUN = ['run', 'job.yaml', '--out', 'out'];

const jobOn = (targets, rest = {}) => ({ ...SMALL_JOB, target: undefined, targets, ...rest });

test('an unreachable target fails under its name, the others finish, and --resume runs only what is missing', async () => {
  const two = { ...TWO, overrides: { rounds: 1, workloads: { 'npb-cg': { memory: '300Mi' } } } };
  const cwd = folderWith({ 'job.yaml': jobOn([GONE, ONE, two]) });
  const [first, second] = ['one', 'two'].map((name) => join(cwd, 'out', name));

  const plan = await nodebench(['plan', 'job.yaml'], { cwd });
  expect([plan.exitCode, readdirSync(cwd)]).toEqual([3, ['job.yaml']]);
  expect(plan.stdout).toMatch(/^Target gone\n {2}error: .*127\.0\.0\.1[^]*^Target one \(on this machine/m);

  const { exitCode, stdout, stderr } = await nodebench(RUN, { cwd });
  expect(exitCode, stderr).toBe(3);
  expect(stderr).toMatch(
    /^gone: error: .*127\.0\.0\.1[^]*^one: \[1\/4\][^]*^error: 1 of 3 targets failed: gone\./m,
  );
  expect(stdout).toMatch(/Side by side: b against a[^]* one [^]* two [^]*Targets that failed\n {2}- gone: /);
  expect(readdirSync(join(cwd, 'out')).sort()).toEqual([
    'junit.xml',
    'one',
    'report.html',
    'targets.json',
    'two',
  ]);
  expect(existsSync(join(second, 'report.html'))).toBe(true);
  const [one, other] = [readRun(first), readRun(second)];
  expect(one).toMatchObject({ status: 'complete', name: 'small.one', rounds: 2 });
  expect(other).toMatchObject({ status: 'complete', rounds: 1, seed: one.seed });
  expect(other.workloads[0].memoryBytes).toBe(300 * 2 ** 20);
  expect(other.command.join(' ')).toBe(`run job.yaml --target two --seed ${one.seed}`);
  // One machine, so in turn; and the second sees all its CPUs again.
  expect(other.startedAt >= one.finishedAt).toBe(true);
  expect(other.fingerprint.machine.cpus).toEqual(one.fingerprint.machine.cpus);

  const again = await nodebench(RUN, { cwd });
  expect([again.exitCode, again.stderr]).toEqual([2, expect.stringContaining('already holds a result set')]);
  const changed = await nodebench([...RUN, '--resume', '--rounds', '5'], { cwd });
  expect([changed.exitCode, changed.stderr]).toEqual([2, expect.stringContaining('the job changed')]);

  writeFileSync(join(cwd, 'job.yaml'), stringify(jobOn([{ ...ONE, name: 'gone' }, ONE, two])));
  const resumed = await nodebench([...RUN, '--resume'], { cwd });
  expect(resumed.exitCode, resumed.stderr).toBe(0);
  expect([readRun(first), readRun(second)]).toEqual([one, other]);
  expect(readRun(join(cwd, 'out/gone'))).toMatchObject({ status: 'complete', seed: one.seed });
  expect(readFileSync(join(cwd, 'out/report.html'), 'utf8')).not.toContain('failed');
});

test('Ctrl-C stops the whole job, and --resume finds its folder and finishes every target', async () => {
  const workloads = [{ name: 'latency', cpus: 1, params: { duration: 0.4 } }];
  const cwd = folderWith({
    'job.yaml': jobOn([{ ...ONE, overrides: { rounds: 3 } }, TWO], { workloads, rounds: 1 }),
  });
  const running = nodebench(['run', 'job.yaml'], { cwd });
  await printed(running.stderr, /one: \[2\/6\]/);
  running.kill('SIGINT');
  const { exitCode, stderr } = await running;
  expect([exitCode, stderr]).toEqual([130, expect.stringContaining('two: error: It never started.')]);
  const out = join(cwd, 'results', readdirSync(join(cwd, 'results'))[0]);
  const kept = readTrials(join(out, 'one')).slice(0, 2);
  expect(readRun(join(out, 'one')).status).toBe('incomplete');

  expect((await nodebench(['run', 'job.yaml', '--resume'], { cwd })).exitCode).toBe(0);
  expect(['one', 'two'].map((name) => readTrials(join(out, name)).length)).toEqual([6, 2]);
  expect(readTrials(join(out, 'one')).slice(0, 2)).toEqual(kept);
});

test('--timeout limits the whole job, and leaves its report', async () => {
  const cwd = folderWith({ 'job.yaml': jobOn([ONE, TWO], { rounds: 1000 }) });
  const { exitCode, stderr } = await nodebench([...RUN, '--timeout', '4s'], { cwd });
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/^two: error: .*time limit/m)]);
  expect(readFileSync(join(cwd, 'out/report.html'), 'utf8')).toContain('2 of 2 targets failed.');
});

test('an override that names nothing exits 2 before any target starts', async () => {
  const two = { ...TWO, overrides: { workloads: { 'npb-cg': { params: { klass: 'A' } } } } };
  const cwd = folderWith({ 'job.yaml': jobOn([ONE, two]) });
  const { exitCode, stderr } = await nodebench(RUN, { cwd });
  expect([exitCode, readdirSync(cwd)]).toEqual([2, ['job.yaml']]);
  expect(stderr).toMatch(/no parameter klass\.\nDid you mean class\?/);
});
