import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { renderComparison } from '../../src/report/terminal.js';
import { syntheticSet } from '../support/result-sets.js';

const render = (set) => renderComparison(compareVariants(set), { colour: false });

test('scraped metrics get a table of their own, and only when there are any', () => {
  const set = syntheticSet({
    trial: ({ variant }) => ({ metrics: { 'gpu.energy_j': variant === 'none' ? 40 : 50 } }),
  });
  set.run.workloads[0].metrics['gpu.energy_j'] = { unit: 'J', better: 'lower', source: 'gpu' };
  expect(render(set)).toMatch(/From metric sources[^]*gpu\.energy_j[^]*static +50(\.0)? J +\+25\.0%/);
  expect(render(syntheticSet())).not.toContain('From metric sources');
});
