import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { checkResultSet } from '../../src/analysis/gate.js';
import { renderMarkdown, renderStepSummary } from '../../src/report/markdown.js';
import { probed, syntheticSet } from '../support/result-sets.js';

test('the verdicts are a table, and the warnings travel with it', () => {
  const run = { warnings: [{ code: 'skew', message: 'The kubelet is old.' }] };
  const text = renderMarkdown(
    compareVariants(syntheticSet({ variants: { none: 1, static: 2 }, noise: 0, run })),
  );
  expect(text).toContain(
    '| npb-cg/aggressor | time_s | 1.00 s | 2.00 s | +100% | +100% to +100% | 0.002 | **worse** |',
  );
  expect(text).toContain('- The kubelet is old.');
});

test('a name stays text: no cell break, tag, link, emphasis or mention', () => {
  const text = renderMarkdown(
    compareVariants(syntheticSet({ workloads: ['a|b\n<img> [x](y) _z_ `c` @bob &lt;'] })),
  );
  expect(text).toContain(
    '| a\\|b &lt;img&gt; \\[x\\](y) \\_z\\_ \\`c\\` @&#8288;bob &amp;lt;/aggressor | time_s |',
  );
});

test("the step summary leads with the outcome, and stays within GitHub's size limit", () => {
  const summary = (workloads) =>
    renderStepSummary(checkResultSet(syntheticSet({ variants: { a: 1, b: 2 }, workloads })));
  expect(summary(['npb-cg'])).toMatch(
    /^## .*\n\n\*\*FAIL: there is a regression\.\*\*\\\n\*\*Answer: [^]*<details>[^]*### Regressions/,
  );
  expect(summary(['x'.repeat(600_000)])).toMatch(/^[^]{0,300}too long for a summary/);
});

test.for([1, 2, 4, 5, 6, 7, 8, 40])(
  'with %i workloads, at most 15 lines stand before the fold, and all are in it',
  (count) => {
    const workloads = Array.from({ length: count }, (_, index) => `w${index}`);
    const result = checkResultSet(
      syntheticSet({
        workloads,
        variants: { none: 1, static: 0.6 },
        rounds: 12,
        trial: probed,
        run: { status: 'running' },
      }),
    );
    for (const text of [renderMarkdown(result.analysis), renderStepSummary(result)]) {
      const [open, folded] = text.split('<details>');
      expect(open.match(/\n/g).length).toBeLessThanOrEqual(15);
      expect(open).toMatch(/Answer: w\d+ is better[^]*still running/);
      expect(open.includes('| w0/aggressor |') || count > 2).toBe(true);
      expect(folded).toContain(`| w${count - 1}/aggressor | time_s |`);
      expect(folded).toMatch(/\n\n<\/details>\n$/);
    }
  },
);
