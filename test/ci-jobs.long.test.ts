import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { packagePath } from '../src/base/package.js';
import { loadJobWithFlags } from '../src/cli/job-options.js';
import { loadJob } from '../src/job/load.js';
import { writeTrials } from '../src/result/writer.js';
import { CLI, readRun, readTrials } from './support/cli.js';
import { folderWith } from './support/folder.js';
import { SMALL_JOB } from './support/small-job.js';

const read = (name) => readFileSync(packagePath(`jobs/ci/${name}`), 'utf8');
const [periodic] = parse(read('prow-periodic.yaml')).periodics;
const workflow = parse(read('github-nightly.yaml'));
const { nodebench: gitlabJob } = parse(read('gitlab-nightly.yaml'));
const objects = Object.fromEntries(
  parseAllDocuments(read('cronjob.yaml')).map((document) => [document.get('kind'), document.toJS()]),
);
const envOf = ({ env }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));

const LIMITS = [
  ['passes', 60, 0],
  ['regresses', 0, 1],
];

/** A folder where `nodebench` is the built command and installing it does nothing. */
function runner(maxSeconds) {
  const job = {
    ...SMALL_JOB,
    variants: [{ name: 'only' }],
    gate: { limits: [{ metric: 'wall_s', max: maxSeconds }] },
  };
  const cwd = folderWith({
    'job.yaml': job,
    'bin/npm': '#!/bin/sh\n',
    'bin/nodebench': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`,
  });
  for (const name of ['npm', 'nodebench']) chmodSync(join(cwd, 'bin', name), 0o755);
  const base = {
    PATH: `${cwd}/bin:${process.env.PATH}`,
    NODEBENCH_JOB: join(cwd, 'job.yaml'),
    NODEBENCH_FLAGS: '--rounds 1',
    NODEBENCH_PACKAGE: 'nodebench.tgz',
    GITHUB_STEP_SUMMARY: join(cwd, 'summary.md'),
  };
  const run = ([program, ...args], env, folder = cwd) =>
    execa(program, args, { cwd: folder, env: { ...env, ...base }, reject: false, all: true });
  return { cwd, run };
}

function withOrigin(cwd) {
  const git = (line) => execaSync('git', line.split(' '), { cwd }).stdout;
  git('init --initial-branch main origin');
  git('-C origin -c user.name=test -c user.email=test@example.com commit --allow-empty -m start');
  return git;
}

describe.runIf(process.platform === 'linux')('with a small job of plain processes', () => {
  test.for(LIMITS)('the Prow job leaves its artifacts when it %s', async ([, maxSeconds, exitCode]) => {
    const { cwd, run } = runner(maxSeconds);
    const [{ command, args }] = periodic.spec.containers;
    const ARTIFACTS = join(cwd, 'artifacts');
    mkdirSync(ARTIFACTS);
    const result = await run([...command, ...args], { ARTIFACTS, JOB_NAME: periodic.name, BUILD_ID: '17' });

    expect(result.exitCode, result.all).toBe(exitCode);
    expect(readRun(ARTIFACTS).ci).toEqual({ job: periodic.name, build: '17' });
    expect(
      readdirSync(ARTIFACTS).filter((name) => /^junit|^GenericPrometheusQuery /.test(name)),
    ).toHaveLength(2);
  });

  test.for(LIMITS)('the CronJob keeps the run and the page when it %s', async ([, maxSeconds, exitCode]) => {
    const { cwd, run } = runner(maxSeconds);
    const [container] = objects.CronJob.spec.jobTemplate.spec.template.spec.containers;
    const env = { ...envOf(container), RESULTS: join(cwd, 'results'), BUILD_ID: 'pod-1' };
    const result = await run([...container.command, ...container.args], env);

    expect(result.exitCode, result.all).toBe(exitCode);
    expect(readRun(join(env.RESULTS, 'pod-1')).status).toBe('complete');
    expect(readFileSync(join(env.RESULTS, 'index.html'), 'utf8')).toContain('pod-1/report.html');
  });

  test('the workflow starts a history branch on one night, and adds to it on the next', async () => {
    const { cwd, run } = runner(60);
    const git = withOrigin(cwd);
    const checkout = join(cwd, 'checkout');
    const steps = workflow.jobs.measure.steps.filter((step) => step.run);
    for (const night of ['1', '2']) {
      rmSync(checkout, { recursive: true, force: true });
      git(`clone --depth 1 file://${cwd}/origin checkout`);
      const env = {
        ...workflow.env,
        GITHUB_RUN_NUMBER: night,
        GITHUB_RUN_ATTEMPT: '1',
        RUNNER_TEMP: cwd,
        GITHUB_PATH: join(cwd, 'path'),
      };
      for (const step of steps) {
        const result = await run(['bash', '-e', '-o', 'pipefail', '-c', step.run], env, checkout);
        expect(result.exitCode, `${step.name}: ${result.all}`).toBe(0);
      }
    }
    expect(git('-C origin ls-tree --name-only nodebench-history')).toBe('night-1-1\nnight-2-1');
    expect(readFileSync(join(checkout, 'site/index.html'), 'utf8')).toContain('night-1-1');
    expect(readdirSync(join(checkout, 'site/index-runs/night-1-1'))).toEqual(['logs', 'report.html']);
    expect(readFileSync(join(cwd, 'summary.md'), 'utf8')).toContain('Still building a baseline');
  });

  test('the GitLab job keeps its nights on a branch, fails against them, and accepts what it is told to', async () => {
    const { cwd, run } = runner(60);
    const git = withOrigin(cwd);
    const night = async (id, env = {}) => {
      const checkout = join(cwd, `checkout-${id}`);
      mkdirSync(checkout);
      const variables = {
        CI_JOB_ID: id,
        CI_SERVER_HOST: 'localhost',
        CI_REPOSITORY_URL: `file://${cwd}/origin`,
      };
      const result = await run(
        ['bash', '-c', gitlabJob.script[0]],
        { ...gitlabJob.variables, ...variables, ...env },
        checkout,
      );
      for (const file of gitlabJob.artifacts.reports.junit)
        expect(existsSync(join(checkout, file)), result.all).toBe(true);
      return result;
    };
    expect((await night('1')).exitCode).toBe(0);

    // Earlier nights on which the same work took no time.
    git('-C origin switch nodebench-history');
    const first = join(cwd, 'origin/night-1');
    const fast = readTrials(first).map((trial) => ({
      ...trial,
      metrics: Object.fromEntries(Object.keys(trial.metrics).map((metric) => [metric, 1e-9])),
    }));
    await writeTrials(first, fast);
    for (const copy of 'abcde') cpSync(first, `${first}${copy}`, { recursive: true });
    git('-C origin add .');
    git('-C origin -c user.name=test -c user.email=test@example.com commit -m more');
    git('-C origin switch main');

    expect(await night('2')).toMatchObject({
      exitCode: 1,
      all: expect.stringMatching(/--baseline\s+night-2/),
    });
    expect(await night('3', { NODEBENCH_BASELINE: 'night-3' })).toMatchObject({ exitCode: 0 });
    expect(git('-C origin ls-tree --name-only nodebench-history')).toContain('night-2\nnight-3');
  });
});

test.for([
  ['Prow', envOf(periodic.spec.containers[0])],
  ['GitHub', workflow.env],
  ['GitLab', gitlabJob.variables],
])('the job that %s runs pins pods under two releases', async ([, { NODEBENCH_JOB, NODEBENCH_FLAGS }]) => {
  const variant = NODEBENCH_FLAGS.split(' ').filter((word) => word !== '--variant');
  const { spec } = await loadJobWithFlags(NODEBENCH_JOB, { variant });
  expect(spec.kubelet.cpuManagerPolicy).toBe('static');
  expect(new Set(spec.variants.map(({ kubernetes }) => kubernetes)).size).toBe(2);
});

test('the CronJob’s job is valid, and runs under the account and in the namespace of rbac.yaml', async () => {
  const { spec } = await loadJob(join(folderWith(objects.ConfigMap.data), 'job.yaml'));
  const { metadata } = parseAllDocuments(read('rbac.yaml'))
    .find((document) => document.get('kind') === 'ServiceAccount')
    .toJS();
  expect(spec.target).toMatchObject({ inCluster: true, namespace: metadata.namespace });
  expect(objects.CronJob.metadata.namespace).toBe(metadata.namespace);
  expect(objects.CronJob.spec.jobTemplate.spec.template.spec.serviceAccountName).toBe(metadata.name);
});

test('actionlint accepts the workflow', async (context) => {
  const result = await execa('actionlint', [packagePath('jobs/ci/github-nightly.yaml')], { reject: false });
  if (result.code === 'ENOENT') context.skip('actionlint is not on the PATH.');
  expect(result.exitCode, result.stdout).toBe(0);
});
