import { expect, test } from 'vitest';
import { DeadlineError } from '../../src/base/waiting.js';
import { TrialFault } from '../../src/pods/bench-node.js';
import { Turn } from '../../src/run/turn.js';
import { STATIC } from '../support/node.js';
import { planOf } from '../support/plans.js';

const NO_CPUS = 'UnexpectedAdmissionError: not enough cpus available to satisfy request';

/** Stands in for a node whose kubelet gives these answers to trial pods in turn. */
async function turnOn(answers, { stuckRemovals = 0, configuresKubelet = true, workload = {} } = {}) {
  const { experiment } = await planOf({
    variants: [STATIC],
    scenarios: ['alone'],
    workloads: [{ name: 'npb-cg', ...workload }],
  });
  const calls = [];
  let isWarm = false;
  let hasTrialPod = false;
  const node = {
    async launch() {
      if (!isWarm) return ((isWarm = true), {});
      calls.push('pod');
      hasTrialPod = true;
      const answer = answers.shift();
      throw answer
        ? new TrialFault('rejected', 'admission', answer)
        : new TrialFault('failed', 'exit', 'admitted');
    },
    async clear() {
      if (hasTrialPod && stuckRemovals-- > 0) throw new DeadlineError('the containers to go', 1000);
    },
  };
  const testbed = {
    async activate(variant, { reset }) {
      if (calls.length === 0 || reset) calls.push('restart');
      isWarm = false;
      return { ...node, facts: { kubeletConfig: variant.node.kubelet.config, isCold: true } };
    },
  };
  const turn = new Turn({
    warmUp: experiment.warmUp,
    canReset: configuresKubelet,
    collectors: [],
    hide: String,
    testbed,
    round: 1,
    variant: experiment.variants[0],
    signal: new AbortController().signal,
    onKubeletConfig: async () => {},
    onReset: async () => calls.push('recorded'),
  });
  await turn.start();
  const reasonOfTrial = async () => {
    const { trial } = await turn.runTrial(experiment.cases[0]);
    await turn.clear();
    return trial.reason;
  };
  return { calls, reasonOfTrial };
}

test("a kubelet that keeps the last pod's CPUs is reset, on record, and the trial is run again", async () => {
  const { calls, reasonOfTrial } = await turnOn([undefined, NO_CPUS]);
  expect([await reasonOfTrial(), await reasonOfTrial()]).toEqual(['admitted', 'admitted']);
  expect(calls.join(' ')).toBe('restart pod pod recorded restart pod');
});

test('a pod that a fresh kubelet has no room for is rejected, without a loop', async () => {
  const { calls, reasonOfTrial } = await turnOn([NO_CPUS, NO_CPUS, NO_CPUS]);
  expect([await reasonOfTrial(), await reasonOfTrial()]).toEqual([NO_CPUS, NO_CPUS]);
  expect(calls.join(' ')).toBe('restart pod pod recorded restart pod');
});

test('a rejection that no earlier pod can cause costs one pod', async () => {
  const { calls, reasonOfTrial } = await turnOn([undefined, 'TopologyAffinityError: no single node']);
  await reasonOfTrial();
  expect(await reasonOfTrial()).toContain('TopologyAffinityError');
  expect(calls.join(' ')).toBe('restart pod pod');
});

test('a pod that is meant to be rejected resets nothing', async () => {
  const { calls, reasonOfTrial } = await turnOn([NO_CPUS, NO_CPUS], { workload: { expect: 'rejected' } });
  expect([await reasonOfTrial(), await reasonOfTrial()]).toEqual([NO_CPUS, NO_CPUS]);
  expect(calls.join(' ')).toBe('restart pod pod');
});

test('containers that outlast a reset end the run, and no trial starts beside them', async () => {
  const { calls, reasonOfTrial } = await turnOn([], { stuckRemovals: Infinity });
  await expect(reasonOfTrial()).rejects.toThrow('waiting for the containers to go');
  expect(calls.join(' ')).toBe('restart pod recorded restart');
});

test("someone else's kubelet is never said to be reset", async () => {
  const { calls, reasonOfTrial } = await turnOn([], { stuckRemovals: 1, configuresKubelet: false });
  await expect(reasonOfTrial()).rejects.toThrow('waiting for the containers to go');
  expect(calls.join(' ')).toBe('restart pod');
});
