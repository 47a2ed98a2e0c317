import { beforeEach, expect, test } from 'vitest';
import { cpusWithout } from '../../src/base/cpuset.js';
import { loadJob } from '../../src/job/load.js';
import { warmUpRequest } from '../../src/plan/cases.js';
import { reporterFor } from '../../src/run/events.js';
import { gatherPlanInput, withTestbed } from '../../src/run/planning.js';
import { runTrial } from '../../src/run/trial.js';
import { folderWith } from '../support/folder.js';
import { NONE, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';

beforeEach(requireNode);

test('a trial that should be pinned and is not is invalid, and no checkpoint outlives its policy', async () => {
  const job = await loadJob(
    `${folderWith({ 'job.yaml': { variants: [NONE, STATIC], scenarios: ['alone'], workloads: [TINY_WORKLOAD] } })}/job.yaml`,
  );
  const reporter = reporterFor({});
  const { signal } = reporter;
  await withTestbed(
    await gatherPlanInput(job, reporter),
    reporter,
    async (testbed, { variants: [none, pinning], cells: [cell], warmUp, reservedCpus }) => {
      // The real kubelet runs without the policy that the trial is told to expect.
      await testbed.switchTo(none, signal);
      const { trial } = await runTrial({ testbed, variant: pinning, cell, podTimeoutMs: 120_000, signal }, 1);
      expect(trial).toMatchObject({ status: 'invalid', cause: 'placement', placement: { exclusive: false } });
      expect(trial.reason).toMatch(/^it should be pinned to 1 CPU, but it ran on CPUs 0-/);
      expect(trial.metrics.time_s).toBeUndefined();

      // Each of these kubelets would refuse the checkpoint of the one before.
      const options = { cpuManagerPolicyOptions: { 'strict-cpu-reservation': 'true' } };
      const strict = { ...pinning, kubelet: { ...pinning.kubelet, ...options } };
      const pools = [];
      for (const variant of [pinning, strict, none]) {
        await testbed.removePods(signal);
        await testbed.switchTo(variant, signal);
        const { probe } = await testbed.launch(warmUpRequest(warmUp), signal);
        pools.push((await probe.askPlacement()).cpus);
      }
      expect(pools).toEqual([none.sharedPool, cpusWithout(none.sharedPool, reservedCpus), none.sharedPool]);
    },
  );
});
