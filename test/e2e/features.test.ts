import { readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { resolveContainerd } from '../../src/cluster/binaries/runtime.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { NODE_FILES } from '../support/kubelet-files.js';
import { BINARY_OPTIONS } from '../support/kubelets.js';
import { requireNode, requirePinning, TINY_WORKLOAD } from '../support/node.js';

beforeEach(requireNode);
beforeEach(requirePinning);

const JOB = { rounds: 1, scenarios: ['alone'], workloads: [TINY_WORKLOAD] };

test("real nodes' files, flags and variables reach the kubelet, and the result says what was proved", async () => {
  const tuned = {
    name: 'tuned',
    kubeletFile: 'hardened',
    kubeletDropIns: 'conf.d',
    kubeletArgs: [
      '--feature-gates=EventedPLEG=true,CustomCPUCFSQuotaPeriod=true',
      '--cpu-cfs-quota-period=20ms',
      '--v=2',
    ],
    kubeletEnv: { GOGC: 321 },
  };
  const variants = [...['generated', 'wrapped'].map((name) => ({ name, kubeletFile: name })), tuned];
  const cwd = folderWith({
    ...NODE_FILES,
    'conf.d/10-seccomp.conf': { seccompDefault: true },
    'job.yaml': { ...JOB, variants },
  });
  const { exitCode, stdout, stderr } = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toMatch(/generated, the node keeps its own values .*clientCAFile/);
  expect(stdout.replace(/\s+/g, ' ')).toContain('Configured, not proved: ');

  const out = join(cwd, 'out');
  expect(readTrials(out).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  const run = readRun(out);
  const having = (wanted) =>
    run.variants.map(({ features }) =>
      features.filter(({ status }) => status === wanted).map(({ name }) => name),
    );
  expect(having('proved')).toEqual([
    [],
    expect.arrayContaining(['cpuManagerPolicy']),
    ['cpuCFSQuotaPeriod', 'EventedPLEG', 'seccompDefault'],
  ]);
  expect(having('configured')[2]).toEqual(['protectKernelDefaults', '--v', 'GOGC']);
  expect(run.fingerprint.variants.tuned.kubeletConfig.logging.verbosity).toBe(2);
  expect(readFileSync(join(out, 'logs/round-1/tuned/node/kubelet.log'), 'utf8')).toContain('GOGC="321"');
});

test('EventedPLEG on a runtime without events is refused by its version, or else by its trials', async () => {
  const variants = [{ name: 'evented', kubelet: { featureGates: { EventedPLEG: true } } }];
  const cwd = folderWith({ 'job.yaml': { ...JOB, variants, runtime: { containerd: './' } } });
  const programs = await resolveContainerd('1.6', BINARY_OPTIONS);
  async function runClaiming(minor) {
    for (const { name, path, version } of programs) {
      const real = /^1\.6\.\d+/.exec(version)[0];
      const bytes = readFileSync(path, 'latin1').replaceAll(real, real.replace('1.6', minor));
      writeFileSync(join(cwd, name), bytes, 'latin1');
    }
    // The cache would otherwise keep these copies.
    const copies = await resolveContainerd(cwd, BINARY_OPTIONS);
    onTestFinished(() =>
      Promise.all(copies.map(({ path }) => rm(dirname(dirname(path)), { recursive: true, force: true }))),
    );
    return nodebench(['run', 'job.yaml', '--out', minor], { cwd });
  }

  const honest = await runClaiming('1.6');
  expect(honest.exitCode, honest.stderr).toBe(2);
  expect(honest.stderr).toContain('has no GetContainerEvents');

  const { stderr } = await runClaiming('1.7');
  expect(readTrials(join(cwd, '1.7')), stderr).toMatchObject([
    { status: 'invalid', cause: 'feature', reason: expect.stringContaining('went back to polling') },
  ]);
  expect(readRun(join(cwd, '1.7')).variants[0].features).toEqual([
    { name: 'EventedPLEG', status: 'configured' },
  ]);
});
