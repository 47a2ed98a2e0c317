import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { checkHistory } from '../../../src/analysis/history/check-history.js';
import { distinguish } from '../../../src/report/html/charts/trend-runs.js';
import { runsToLink } from '../../../src/report/html/history-links.js';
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
  expect(all('#change-points h3')).toEqual(['At night-15']);
  expect(all('#change-points li')[0]).toContain('npb-cg/aggressor static time_s got worse');
  expect(all('figcaption').slice(0, 2)).toEqual([
    'npb-cg/aggressor time_s, lower is better',
    'npb-cg/aggressor time_s ratio, lower is better',
  ]);
  expect(all('.wide svg').map((text) => text.includes('✗'))).toEqual([true, true, true, true]);
  expect(all('#latest-values th')).toEqual(['case', 'metric', 'variant', 'runs', 'latest', 'trend']);
  expect(all('#runs li')).toHaveLength(40);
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
  expect(document.querySelector('#answer').textContent).toContain('FAIL');
});

test('a stopped series is marked on its chart, in the legend and in the table', () => {
  const document = documentOf(
    syntheticHistory(12, (night) => ({ variants: { none: 1, ...(night < 5 && { static: 2 }) } })),
  );
  expect(document.querySelector('.wide svg').textContent).toContain('stopped');
  expect(document.querySelector('.legend').textContent).toContain('static, stopped after night-4');
  expect(document.querySelector('#latest-values').textContent).toMatch(/stopped after.*night-4/);
  expect(document.querySelector('#stopped-series').textContent).toContain('npb-cg/aggressor static time_s');
});

test('one wild night does not flatten the chart, unless it is the newest', () => {
  const chartOf = (wild) =>
    documentOf(
      syntheticHistory(30, (night) => ({ variants: { none: night === wild ? 50 : 1 } })),
    ).querySelector('figure');
  const ticks = (figure) => figure.querySelector('[aria-label="y-axis tick label"]').textContent;
  expect(ticks(chartOf(10))).not.toContain('40.0 s');
  expect(chartOf(10).textContent).toContain('beyond the scale');
  expect(ticks(chartOf(29))).toContain('40.0 s');
});

test('long labels keep the part in which they differ', () => {
  const labels = ['0412', '0413'].map((day) => `nightly-benchmarks-${day}-on-the-large-machine-pool`);
  expect(distinguish(labels)).toEqual(['…0412-on-the-larg…', '…0413-on-the-larg…']);
});

test('a long history links to its newest runs, and to both sides of an old step', () => {
  const history = syntheticHistory(130, (night) => ({ variants: { none: night < 10 ? 1 : 2 }, rounds: 1 }));
  expect(runsToLink(history)).toEqual([9, 10, ...Array.from({ length: 100 }, (_, at) => 30 + at)]);
});

test('a link survives whatever its folder is called', () => {
  const path = 'v1.2345 #?%/report.html';
  const { document } = parseHTML(renderHistoryPage(syntheticHistory(3), undefined, new Map([[2, { path }]])));
  const targets = [...document.querySelectorAll('main a:not([download])')].map((link) =>
    decodeURIComponent(new URL(link.getAttribute('href'), 'file:///').pathname),
  );
  expect(new Set(targets)).toEqual(new Set([`/${path}`]));
  expect(document.querySelector('svg a')).not.toBeNull();
});
