import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { cpusWithout } from '../../src/base/cpuset.js';
import { trialOn, withBenchOf, withConfig } from '../support/bench.js';
import { folderWith } from '../support/folder.js';
import { NONE, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';

beforeEach(requireNode);

test('a trial that should be pinned and is not is invalid, and no checkpoint outlives its policy', async () => {
  const job = { variants: [NONE, STATIC], scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  await withBenchOf(`${folderWith({ 'job.yaml': job })}/job.yaml`, async (bench) => {
    const {
      variants: [none, pinning],
      cases,
      warmUp,
      reservedCpus,
      activate,
      signal,
    } = bench;
    // The real kubelet runs without the policy that the trial is told to expect.
    const trial = await trialOn(await activate(none), bench, pinning, cases[0]);
    expect(trial).toMatchObject({ status: 'invalid', cause: 'placement', placement: { exclusive: false } });
    expect(trial.reason).toMatch(/^it should be pinned to 1 CPU, but it ran on CPUs 0-/);
    expect(trial.metrics.time_s).toBeUndefined();

    // Each of these kubelets would refuse the checkpoint of the one before.
    const strict = withConfig(pinning, {
      ...pinning.node.kubelet.config,
      cpuManagerPolicyOptions: { 'strict-cpu-reservation': 'true' },
    });
    const pools = [];
    for (const variant of [pinning, strict, none]) {
      const node = await activate(variant);
      const { probes } = await node.launch(warmUp, signal);
      pools.push((await probes.main.askPlacement()).cpus);
      await node.clear(signal);
    }
    expect(pools).toEqual([none.sharedPool, cpusWithout(none.sharedPool, reservedCpus), none.sharedPool]);
  });
});

test('a quota or seccomp filter that the kubelet does not apply makes the trial invalid, and like nodes share a kubelet', async () => {
  const unlimited = { cpuCFSQuota: false };
  const variants = [
    { name: 'unlimited', kubelet: unlimited },
    { name: 'wide', kubelet: unlimited, threads: 2 },
    { name: 'limited' },
    { name: 'filtered', kubelet: { ...unlimited, seccompDefault: true } },
  ];
  const job = { variants, scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  await withBenchOf(`${folderWith({ 'job.yaml': job })}/job.yaml`, async (bench) => {
    const {
      variants: [first, wide, limited, filtered],
      cases,
      activate,
    } = bench;
    const nodes = [await activate(first), await activate(wide)];
    expect(nodes.map(({ facts }) => facts.isCold)).toEqual([true, false]);
    const reasonUnder = async (variant, node = nodes[1]) =>
      (await trialOn(node, bench, variant, cases[0])).reason;
    expect(await reasonUnder(wide)).toBeUndefined();
    expect(await reasonUnder(limited)).toBe(
      'it should have a CFS quota of 1 CPUs in periods of 100ms, but had none',
    );
    // A filter on this process would be inherited by every container.
    const isInherited = !/^Seccomp:\s+0/m.test(readFileSync('/proc/self/status', 'utf8'));
    expect(await reasonUnder(filtered)).toBe(
      isInherited ? undefined : 'it should run under a seccomp profile, but had none',
    );
    expect(await reasonUnder(filtered, await activate(filtered))).toBeUndefined();
  });
});
