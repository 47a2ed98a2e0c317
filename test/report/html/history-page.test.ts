import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { checkHistory } from '../../../src/analysis/history/check-history.js';
import { renderHistoryPage } from '../../../src/report/html/history-page.js';
import { syntheticHistory } from '../../support/histories.js';
import { eventfulHistory } from './examples.js';

function documentOf(history, check?) {
  return parseHTML(renderHistoryPage(history, check)).document;
}

test('what changed comes first, and is marked on the charts of the values and of their ratio', () => {
  const document = documentOf(eventfulHistory());
  const all = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  expect(all('h2')).toEqual(['Change points', 'Breaks', 'Trends', 'Latest values', 'Runs']);
  expect(all('#change-points li')[0]).toContain('At night-15: npb-cg/aggressor static time_s got worse');
  expect(all('figcaption').slice(0, 2)).toEqual([
    'npb-cg/aggressor time_s, lower is better',
    'npb-cg/aggressor time_s ratio, lower is better',
  ]);
  expect(all('.wide svg').map((text) => text.includes('✗'))).toEqual([true, true, true, true]);
  expect(all('#latest-values th')).toEqual(['case', 'metric', 'variant', 'runs', 'latest', 'trend']);
  expect(all('#runs tbody tr')).toHaveLength(40);
});

test('no line joins runs on unlike hardware', () => {
  const chart = documentOf(eventfulHistory()).querySelectorAll('.wide svg')[1];
  const lines = [...chart.querySelectorAll('[aria-label=line] path')];
  expect(lines.map((line) => line.getAttribute('d').split('L').length)).toEqual([30, 10]);
});

test('a single run of plain processes is drawn, and says "no Kubernetes"', () => {
  const document = documentOf(syntheticHistory(1, () => ({ run: { provider: 'process' } })));
  expect(document.querySelector('#trends h3').textContent).toBe('synthetic (no Kubernetes)');
  expect(document.querySelector('#trends').outerHTML).not.toContain('NaN');
});

test('a newest run that measured nothing is called out at the top', () => {
  const broken = { trial: () => null, run: { status: 'incomplete' } } as const;
  const document = documentOf(syntheticHistory(5, (night) => (night === 4 ? broken : {})));
  expect(document.querySelector('header').textContent).toMatch(
    /newest run is incomplete.*did not measure npb-cg/,
  );
});

test('the outcome of a check is shown', () => {
  const history = syntheticHistory(20, (night) => ({ variants: { none: night === 19 ? 2 : 1 } }));
  const document = documentOf(history, checkHistory(history, {}));
  expect(document.querySelector('#check-of-night-19').textContent).toContain('FAIL');
});
