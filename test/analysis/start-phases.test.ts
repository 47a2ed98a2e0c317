import { expect, test } from 'vitest';
import { answerOf } from '../../src/analysis/answer/answer.js';
import { compareVariants } from '../../src/analysis/compare.js';
import { mapValues } from '../../src/base/record.js';
import { planOf } from '../support/plans.js';
import { syntheticSet } from '../support/result-sets.js';

const USUAL = { kubelet: 20, sandbox: 200, container: 80, report: 500 };

/** Of a run in which the second variant's phases take this long. */
async function whyWith(changed) {
  const { workloads, gate } = await planOf({ workloads: [{ name: 'pod-startup' }] });
  const trial = ({ variant }, normal) => {
    const lengths = { ...USUAL, ...(variant === 'static' && changed) };
    const phases = mapValues(lengths, (ms) => ms * Math.exp(0.001 * normal()));
    const started = phases.kubelet + phases.sandbox + phases.container;
    const metrics = Object.fromEntries(Object.entries(phases).map(([name, ms]) => [`phase_${name}_ms`, ms]));
    return {
      metrics: { ...metrics, container_start_p50_ms: started, pod_start_p50_ms: started + phases.report },
    };
  };
  const set = syntheticSet({
    workloads: ['pod-startup'],
    scenarios: ['alone'],
    trial,
    run: { workloads, gate },
  });
  return answerOf(compareVariants(set)).why;
}

test.each([
  [
    { sandbox: 250, container: 130 },
    'more time on its sandbox (200 ms → 250 ms) and starting its container (80.0 ms → 130 ms)',
  ],
  [{ report: 100, kubelet: 19 }, 'less time waiting to be reported (500 ms → 100 ms)'],
  [{ sandbox: 300, report: 400 }, 'more time on its sandbox (200 ms → 300 ms)'],
])('the answer names the phases that explain %j', async (changed, words) => {
  expect(await whyWith(changed)).toBe(`Each pod spent ${words}.`);
});

test('phases that cancel out explain nothing', async () => {
  expect(await whyWith({ sandbox: 250, container: 30 })).toBe('');
});
