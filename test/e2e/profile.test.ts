import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from 'simple-statistics';
import { beforeEach, expect, test } from 'vitest';
import { parseCpuProfile } from '../../src/result/profile.js';
import { nodebench, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { requireNode } from '../support/node.js';

beforeEach(requireNode);

test('a kubelet that is made to update its status all the time is caught at it', async () => {
  const cwd = folderWith({
    'job.yaml': {
      profile: true,
      rounds: 6,
      scenarios: ['alone'],
      workloads: [{ name: 'pod-startup', params: { pods: 2 } }],
      variants: [{ name: 'plain' }, { name: 'restless', kubelet: { nodeStatusUpdateFrequency: '2ms' } }],
    },
  });
  const run = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(run.exitCode, run.stderr).toBe(0);

  const trials = readTrials(join(cwd, 'out'));
  const read = (path) => parseCpuProfile(readFileSync(join(cwd, 'out', path)));
  for (const { profiles, metrics } of trials)
    for (const path of [profiles.kubelet, profiles.containerd])
      expect(read(path).durationSeconds).toBeGreaterThan(0.9 * metrics.wall_s);
  // The samples account for the CPU time that the kubelet's cgroup counted.
  const sampled = trials.flatMap(({ profiles }) =>
    read(profiles.kubelet).stacks.map(({ seconds }) => seconds),
  );
  const share = sum(sampled) / sum(trials.map(({ metrics }) => metrics.kubelet_cpu_s));
  expect(share).toBeGreaterThan(0.5);
  expect(share).toBeLessThan(1.5);

  const { profiles } = JSON.parse((await nodebench(['compare', 'out', '--format', 'json'], { cwd })).stdout);
  const { functions } = profiles.find(({ program }) => program === 'kubelet');
  const names = functions.map(({ name }) => name);
  expect(names.slice(0, 15)).toContain('k8s.io/kubernetes/pkg/kubelet.(*Kubelet).syncNodeStatus');
  expect(names.filter((name) => /\.SyncPod$|\.Relist$/.test(name))).toEqual([]);
  expect(run.stdout).toMatch(/Profile: kubelet took/);
  expect(readFileSync(join(cwd, 'out/report.html'), 'utf8')).toMatch(/▲ \S*syncNodeStatus/);
});
