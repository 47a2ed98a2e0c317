import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { renderComparison } from '../../src/report/terminal.js';
import { syntheticSet } from '../support/result-sets.js';

const render = (set) => renderComparison(compareVariants(set), { colour: false, details: true });

test('scraped metrics get a table of their own, and only when there are any', () => {
  const set = syntheticSet({
    trial: ({ variant }) => ({ metrics: { 'gpu.energy_j': variant === 'none' ? 40 : 50 } }),
  });
  set.run.workloads[0].metrics['gpu.energy_j'] = { unit: 'J', better: 'lower', source: 'gpu' };
  expect(render(set)).toMatch(/From metric sources[^]*gpu\.energy_j[^]*static +50(\.0)? J +\+25\.0%/);
  expect(render(syntheticSet())).not.toContain('From metric sources');
});

test("a workload that starts pods also shows its throughput and the daemons' usage", () => {
  const metrics = { kubelet_cpu_s: 0.5, pods_per_s: 4 };
  const set = syntheticSet({ trial: () => ({ metrics }) });
  expect(render(set)).not.toContain('Pod starts');
  set.run.workloads[0].metrics.pods_per_s = { unit: 'pods/s', better: 'higher' };
  expect(render(set)).toMatch(/Pod starts[^]*kubelet_cpu_s[^]*500 ms[^]*pods_per_s/);
});

test.each([
  ['Pod starts', 'phase_sandbox_ms', 'pods_per_s'],
  ['Probes', 'kubelet_cpu_per_pod_millicores', 'daemon_cpu_per_pod_millicores'],
  ['Resizes', 'resize_max_ms', 'resize_reported_p50_ms'],
])('the section %s shows %s', (heading, metric, sibling) => {
  const set = syntheticSet({ trial: () => ({ metrics: { [metric]: 5, [sibling]: 4 } }) });
  for (const name of [metric, sibling]) set.run.workloads[0].metrics[name] = { unit: '', better: 'lower' };
  expect(render(set)).toMatch(new RegExp(`${heading}[^]*${metric}`));
});
