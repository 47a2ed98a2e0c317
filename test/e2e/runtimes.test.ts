import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { digestOfFile } from '../../src/base/digest.js';
import { resolveOciRuntime } from '../../src/cluster/binaries/runtime.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode, TINY_WORKLOAD } from '../support/node.js';
import { NATIVE } from '../workload/fixtures.js';

beforeEach(requireNode);

const CRI = 'plugins."io.containerd.grpc.v1.cri"';
const jobWith = (variants) => ({
  rounds: 1,
  kubelet: { cpuManagerPolicy: 'static' },
  scenarios: ['alone'],
  workloads: [TINY_WORKLOAD],
  variants,
});

test('each variant runs on its own runtime and settings, which the result names', async () => {
  const cwd = folderWith({
    'job.yaml': jobWith([
      { name: 'default' },
      { name: 'crun', runtime: { oci: 'crun' } },
      { name: 'own', runtime: { oci: './runc', containerd: 1.6, config: 'own.toml' } },
    ]),
    'own.toml': `${CRI}.containerd.runtimes.runc.options.NoNewKeyring = true`,
  });
  const [runc] = await resolveOciRuntime('runc', { architecture: NATIVE });
  writeFileSync(join(cwd, 'runc'), `#!/bin/sh\necho "$@" >>${cwd}/calls\nexec ${runc.path} "$@"\n`);
  const before = hostState();
  const result = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(result.exitCode, result.stderr).toBe(0);
  expect(hostState()).toBe(before);

  const out = join(cwd, 'out');
  const pinned = { status: 'ok', placement: { exclusive: true } };
  expect(readTrials(out)).toMatchObject([pinned, pinned, pinned]);
  const { components, variants } = readRun(out).fingerprint;
  expect(Object.keys(components)).toEqual(['kube-apiserver', 'etcd', 'ptp', 'host-local', 'loopback']);
  expect(variants.default.runtime.containerd.version).toMatch(/^(1\.7|2)\./);
  expect(Object.keys(variants.crun.runtime)).toEqual([
    'containerd',
    'containerd-shim-runc-v2',
    'ctr',
    'crun',
  ]);
  expect(variants.own.runtime).toMatchObject({
    containerd: { version: expect.stringMatching(/^1\.6\./) },
    runc: { version: expect.stringContaining(runc.version), digest: await digestOfFile(join(cwd, 'runc')) },
  });
  const creations = readFileSync(join(cwd, 'calls'), 'utf8').match(/ create .*/g);
  expect(new Set(creations.map((call) => call.includes('--no-new-keyring')))).toEqual(new Set([true]));
  expect((await nodebench(['compare', out, '--details'])).stdout).toMatch(/runtime\.oci: runc .*\s+→\s+crun/);
});

test('a misspelt setting stops the run, since containerd would skip it', async () => {
  const cwd = folderWith({
    'job.yaml': jobWith([{ name: 'a', runtime: { config: 'a.toml' } }]),
    'a.toml': `${CRI}.containerd.snapshoter = "native"`,
  });
  const { exitCode, stderr } = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/containerd does not know the setting .*snapshoter/);
});
