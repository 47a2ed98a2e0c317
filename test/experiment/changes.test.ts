import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { compareCommand } from '../../src/cli/compare.js';
import { historyCommand } from '../../src/cli/history.js';
import { loadJob } from '../../src/job/load.js';
import { readResultSet } from '../../src/result/reader.js';
import { writeRun, writeTrials, makeResultFolder } from '../../src/result/writer.js';
import { describeRun } from '../../src/run/describe-run.js';
import { planJob } from '../../src/run/planning.js';
import { resumeRecording } from '../../src/run/resume.js';
import { runJob } from '../../src/run/run.js';
import { objectOf, planWithAddons } from '../support/addons.js';
import { runCommands } from '../support/commands.js';
import { folderWith } from '../support/folder.js';
import { requirePinning, STATIC } from '../support/node.js';
import { planOf as planOnOwnNode, refusalOf } from '../support/plans.js';
import { syntheticSet } from '../support/result-sets.js';
import { SMALL_JOB } from '../support/small-job.js';

const nodebench = (...args) => runCommands([compareCommand(), historyCommand()], args);

const planOf = (keys, files = {}) =>
  planWithAddons(
    { addons: [], variants: [{ name: 'a' }], scenarios: ['aggressor'], ...withWorkload({}), ...keys },
    files,
  );

const withWorkload = (keys) => ({ workloads: [{ name: 'npb-cg', cpus: 1, ...keys }] });
const withVariant = (keys) => ({ variants: [{ name: 'a', ...keys }] });
const beside = (neighbour) => withWorkload({ scenarios: ['colocated'], neighbour });

/** Stores the plan as a run does, with made-up times. */
async function store(plan, directory, { day = 1, fingerprint = {}, status = 'complete' } = {}) {
  const planned = describeRun(plan);
  const run = {
    ...planned,
    status,
    startedAt: `2026-01-0${day}T00:00:00.000Z`,
    fingerprint: { ...planned.fingerprint, ...fingerprint },
  };
  const { trials } = syntheticSet({
    variants: Object.fromEntries(run.variants.map(({ name }) => [name, 1])),
    scenarios: run.workloads[0].scenarios,
    seed: day,
  });
  await makeResultFolder(directory);
  await writeRun(directory, run);
  await writeTrials(directory, trials);
  return directory;
}

async function twoNights(plans, fingerprints = []) {
  const folder = folderWith();
  const stored = plans.map((plan, index) =>
    store(plan, join(folder, `night-${index + 1}`), { day: index + 1, fingerprint: fingerprints[index] }),
  );
  const nights = await Promise.all(stored);
  const history = JSON.parse((await nodebench('history', folder, '--format', 'json')).stdout);
  return {
    compared: await nodebench('compare', ...nights),
    breaks: history.series.find(({ metric }) => metric === 'time_s').breaks,
    resume: async () => resumeRecording(await readResultSet(nights[0]), describeRun(plans[1]), plans[1], {}),
  };
}

test.each([
  ['neighbour threads', '2 → 3', { aggressor: { workers: 2 } }, { aggressor: { workers: 3 } }],
  ['neighbour resources.requests.cpu', '1 → 500m', { aggressor: { cpus: 1 } }, { aggressor: { cpus: 0.5 } }],
  ['neighbour workload', 'npb-cg → npb-ep', beside({ name: 'npb-cg' }), beside({ name: 'npb-ep' })],
  [
    'neighbour args',
    '["--class","S"] → ["--class","W"]',
    beside({ name: 'npb-ep', params: { class: 'S' } }),
    beside({ name: 'npb-ep', params: { class: 'W' } }),
  ],
  ['threads', '2 → 8', withVariant({ threads: 2 }), withVariant({ threads: 8 })],
  [
    'env.MAX_TOKENS',
    '1 → 2',
    withVariant({ env: { MAX_TOKENS: 1 } }),
    withVariant({ env: { MAX_TOKENS: 2 } }),
  ],
  [
    'env.HF_TOKEN',
    '(hidden:',
    withVariant({ env: { HF_TOKEN: 'one' } }),
    withVariant({ env: { HF_TOKEN: 'two' } }),
  ],
  [
    'threads',
    'auto, on 4 CPUs → auto, on 1 CPU',
    withVariant({ threads: 'auto' }),
    withVariant({ threads: 'auto', kubelet: STATIC.kubelet }),
  ],
  [
    'resources.limits.hugepages-2Mi',
    'unset → 4Mi',
    {},
    withWorkload({ resources: { 'hugepages-2Mi': '4Mi' } }),
  ],
  [
    'resources.limits.example.test/gpu',
    '1 → 2',
    withWorkload({ resources: { 'example.test/gpu': 1 } }),
    withWorkload({ resources: { 'example.test/gpu': 2 } }),
  ],
])('a change of %s (%s) stops compare and --resume, and breaks a history', async (key, change, ...jobs) => {
  const { compared, breaks, resume } = await twoNights(await Promise.all(jobs.map((job) => planOf(job))));
  const named = expect.stringContaining(`npb-cg ${key}: ${change}`);
  expect(compared).toMatchObject({ exitCode: 3, stderr: named });
  expect(breaks).toEqual([{ index: 1, reason: named }]);
  expect(await refusalOf(resume)).toContain(`npb-cg ${key}`);
});

test('a pool that reports another size is a change, though the plan is the same', async () => {
  const plan = await planOf(withVariant({ threads: 'auto' }));
  const reporting = (count) => ({ variants: { a: { threads: { 'npb-cg': count } } } });
  const { compared, breaks } = await twoNights([plan, plan], [reporting('4'), reporting('64')]);
  expect(compared).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('threads used: 4 → 64') });
  expect(breaks).toHaveLength(1);
});

test('the same job from another folder is no change, with its secrets too', async () => {
  const job = withVariant({ env: { HF_TOKEN: 'correct-horse' } });
  const { compared, breaks, resume } = await twoNights([await planOf(job), await planOf(job)]);
  expect([compared.exitCode, breaks]).toEqual([0, []]);
  expect((await resume()).finishedRounds.size).toBe(10);
});

test('a kubelet setting is what is under test: two runs compare, and one does not resume', async () => {
  const plans = [await planOf({}), await planOf(withVariant({ kubelet: STATIC.kubelet }))];
  const { compared, breaks, resume } = await twoNights(plans);
  expect([compared.exitCode, breaks]).toEqual([0, []]);
  expect(await refusalOf(resume)).toContain('cpuManagerPolicy of variant a');
});

test('--resume checks the machine before it builds or starts anything', async (context) => {
  requirePinning(context);
  const folder = folderWith({ 'job.yaml': { ...SMALL_JOB, compiler: 'false' } });
  const job = await loadJob(join(folder, 'job.yaml'));
  const plan = await planJob(job);
  const resumeOn = async (machine) => {
    const out = await store(plan, folderWith(), { status: 'incomplete', fingerprint: { machine } });
    return runJob(job, { out, resume: true });
  };
  await expect(resumeOn({ ...plan.machine, kernel: '2.6' })).rejects.toThrow('the machine changed');
  await expect(resumeOn(plan.machine)).rejects.toThrow(/compiler/);
});

async function settingsOf(plan) {
  const { stdout } = await nodebench('compare', await store(plan, folderWith()), '--details');
  return /Settings of b: (.*(\n {4}.*)*)/.exec(stdout)?.[1].replace(/\s+/g, ' ');
}

test("a variant's own thread count is stored, and is its difference", async () => {
  const plan = await planOf({
    ...withWorkload({ cpus: 2 }),
    variants: [{ name: 'a' }, { name: 'b', threads: 8 }],
  });
  const { experiment, workloads } = describeRun(plan);
  expect(experiment.cases[0].plans.b.pods[0].program.threads).toBe(8);
  expect(workloads[0].threads).toBeUndefined();
  expect(await settingsOf(plan)).toBe('threads: 2 → 8');
});

test("variants that differ only in an add-on's manifests differ", async () => {
  const variants = ['a', 'b'].map((name) => ({
    name,
    addons: [{ name: 'tuning', version: '1', manifests: `${name}.yaml` }],
  }));
  const level = (value) => objectOf('v1', 'ConfigMap', 'tuning', { data: { level: value } }, 'kube-system');
  const plan = await planOf({ variants }, { 'a.yaml': level('1'), 'b.yaml': level('2') });
  expect(await settingsOf(plan)).toMatch(/^add-on tuning: 1 \(\w+\) → 1 \(\w+\)$/);
});

test('a night in slices and one in whole trials are compared, and the difference is named', async () => {
  const keys = { kubelet: STATIC.kubelet, variants: [{ name: 'a' }, { name: 'b' }], scenarios: ['alone'] };
  const plans = await Promise.all(
    ['slices', 'trials'].map((interleave) => planOnOwnNode({ ...keys, interleave })),
  );
  const { compared } = await twoNights(plans);
  expect(compared.stdout.replace(/\s+/g, ' ')).toContain('npb-cg/alone turns: slices → whole trials');
});

test('a result does not say where nodebench is installed', async () => {
  const stored = JSON.stringify(describeRun(await planOf({})).experiment);
  expect(stored).toContain('"folder":"workloads/npb-cg"');
  expect(stored).not.toContain(packagePath(''));
});

test('amounts read as people write them', async () => {
  const resources = { requests: { cpu: 0.5, memory: '24Mi' }, limits: { cpu: 2, memory: '1G' } };
  const plan = await planOf({
    ...withWorkload({ memory: '64Mi' }),
    variants: [{ name: 'a' }, { name: 'b', resources }],
  });
  expect((await settingsOf(plan)).match(/\S+ → [^,;\s]+/g).sort()).toEqual([
    '1 → 2',
    '1 → 500m',
    '64Mi → 1G',
    '64Mi → 24Mi',
  ]);
});

test('another spelling of the same amount is no change', async () => {
  const sized = (cpu, memory) => planOf(withVariant({ resources: { limits: { cpu, memory } } }));
  const { compared, breaks } = await twoNights([await sized('1000m', '1024Mi'), await sized(1, '1Gi')]);
  expect([compared.exitCode, breaks]).toEqual([0, []]);
});
