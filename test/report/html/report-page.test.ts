import { symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { renderReport } from '../../../src/report/html/report-page.js';
import { folderWith } from '../../support/folder.js';
import { savedSet, serverSet, sweepSet, syntheticSet } from '../../support/result-sets.js';
import { fullSet } from './examples.js';

async function pageOf(set, options = {}) {
  const html = await renderReport(set, options);
  const { document } = parseHTML(html);
  const all = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  expect(html.replace(/base64,[^"]*/g, '')).not.toMatch(/NaN|undefined|Infinity|\[object/);
  return { html, document, all, text: (selector) => all(selector).join(' ') };
}

test('the page says when its run started', async () => {
  const { text } = await pageOf(syntheticSet({ run: { startedAt: '2025-03-04T05:06:07.000Z' } }));
  expect(text('li')).toContain('Started 2025-03-04 05:06 UTC');
});

test('the answer and the gate come first, then behaviour, verdicts and the evidence', async () => {
  const { all, text } = await pageOf(fullSet());
  expect(all('h1 + #answer p').slice(0, 2)).toEqual([
    expect.stringMatching(/^Answer: latency.aggressor is better/),
    expect.stringMatching(/^Gate: PASS/),
  ]);
  expect(all('h2')).toEqual([
    'Changes in behaviour',
    'Verdicts',
    'Effect sizes',
    'Trials',
    'Outliers',
    'Percentiles',
    'Where the time went',
    'Where it ran',
    'Spread',
    'Kubelet and runtime',
    'Other metrics',
    'Trials left out',
    'Configuration',
    'Repeat it',
  ]);
  expect(text('#changes-in-behaviour')).toContain('2 shared CPUs under none, 1 exclusive CPU under static');
  expect(text('#verdicts')).toMatch(
    /npb-cg\/aggressor is better under static than under none: it takes (29|30)\.\d% less time/,
  );
  expect(text('#verdicts')).toContain('It waited less for a CPU');
  expect(text('#percentiles')).toContain('p99.9');
  expect(text('#other-metrics')).toMatch(/latency\/aggressorp50_ms\d+ µs\d+ µs-\d/);
  expect(text('#kubelet-and-runtime')).toContain('38.1 MiB');
  expect(text('#trials-left-out')).toContain('1 of 10invalidthe neighbour stopped earlylogs/3.log');
  expect(text('#configuration')).toContain('cpuManagerPolicynonestaticthe job');
  expect(all('#repeat-it pre')[0]).toBe("nodebench run 'my job.yaml' --seed 1");
});

test('the worst verdict is told first, with its owners', async () => {
  const { all } = await pageOf(syntheticSet({ variants: { base: 1, fast: 0.5, slow: 1.5 } }));
  expect(all('#verdicts dt')).toEqual(['worse', 'better']);
  expect(all('#verdicts dd')[0]).toMatch(/worse under slow .* Owners: alice\./);
});

test('an inconclusive verdict says why, and how many rounds would do', async () => {
  const { text } = await pageOf(syntheticSet({ variants: { none: 1, static: 0.5 }, rounds: 4 }));
  expect(text('#verdicts')).toMatch(
    /With 4 valid rounds, no change could have been shown; that takes at least 6\.$/,
  );
  const noisy = await pageOf(syntheticSet({ noise: 0.1 }));
  expect(noisy.text('#verdicts')).toMatch(/To resolve a change of 2% takes about \d+ rounds/);
});

test('a broken limit is shown beside the verdicts', async () => {
  const { text } = await pageOf(
    syntheticSet({ run: { gate: { limits: [{ metric: 'time_s', max: 0.5 }] } } }),
  );
  expect(text('#limits .bad')).toContain('500 ms');
});

test('each valid trial is a point in the box plot and in time order, and an invalid one is not', async () => {
  const trial = ({ round, variant }) =>
    round === 2 && variant === 'none' ? { status: 'invalid' } : undefined;
  const { document } = await pageOf(syntheticSet({ trial }));
  const figures = [...document.querySelectorAll('#trials figure')];
  expect(figures.map((figure) => figure.querySelectorAll('[aria-label=dot] > *').length)).toEqual([19, 19]);
});

test('a run that broke before its first trial says so, and claims nothing', async () => {
  const run = { status: 'incomplete', reason: 'The kubelet did not start.' } as const;
  const { text } = await pageOf(syntheticSet({ trial: () => null, run }));
  expect(text('header')).toContain('The run is incomplete: The kubelet did not start.');
  expect(text('#answer')).toMatch(/^Answer: No trial was valid, so nothing was measured\..*Gate: INCOMPLETE/);
});

test('a run with no variants or workloads still has a page', async () => {
  expect((await pageOf(syntheticSet({ variants: {}, workloads: [] }))).text('#answer')).toContain('No trial');
});

test('a variant with no valid trial keeps its row, and gets no verdict', async () => {
  const trial = ({ variant }) =>
    variant === 'static' ? { status: 'rejected', reason: 'SMTAlignmentError' } : undefined;
  const { all, text } = await pageOf(syntheticSet({ trial }));
  expect(text('#changes-in-behaviour')).toContain('SMTAlignmentError');
  expect(all('#verdicts dt')).toEqual(['no data']);
  expect(text('#trials svg')).toContain('no valid trial');
});

test('one variant is described but not compared', async () => {
  const { all, text } = await pageOf(syntheticSet({ variants: { only: 1 }, rounds: 1 }));
  expect(text('#answer')).toContain('only one variant');
  expect(all('h2')).toEqual(['Gate', 'Trials', 'Medians', 'Configuration']);
});

test('imported data is marked unpaired, and has no CPU map', async () => {
  const { all, text } = await pageOf(syntheticSet({ paired: false }));
  expect(text('header')).toContain('not paired by round');
  expect(all('h2')).not.toContain('Where it ran');
});

test('plain processes say "no Kubernetes" at the top and in the verdict', async () => {
  const { text } = await pageOf(syntheticSet({ run: { provider: 'process' } }));
  expect(text('header')).toContain('no Kubernetes');
  expect(text('#answer')).toContain('no Kubernetes');
});

test.each([0, -3, 1e-12, 1e15])('a metric that is always %d can be drawn', async (value) => {
  const { all } = await pageOf(syntheticSet({ variants: { a: value, b: value }, noise: 0 }));
  expect(all('#trials svg')).toHaveLength(2);
});

test('the same result set gives the same page', async () => {
  expect(await renderReport(fullSet())).toBe(await renderReport(fullSet()));
});

test('the largest regression is told first, even as the last of more than get a sentence', async () => {
  const set = syntheticSet({
    workloads: Array.from({ length: 14 }, (_, index) => `w${index}`),
    variants: { none: 1, static: 1.1 },
    rounds: 12,
    trial: ({ workload, variant }) =>
      workload === 'w13' && variant === 'static' ? { metrics: { time_s: 2 } } : undefined,
  });
  expect((await pageOf(set)).all('.verdicts dd')[0]).toMatch(/^w13/);
});

test('a sweep is a curve with intervals, and a line for each base', async () => {
  const { document, all } = await pageOf(sweepSet({ 'a/100ms': 2, 'a/10ms': 1, 'b/100ms': 1, 'b/10ms': 3 }));
  const count = (selector) => document.querySelectorAll(`#sweep ${selector}`).length;
  expect([count('[aria-label=line] path'), count('[aria-label=rule] line')]).toEqual([2, 4]);
  expect(all('#sweep [aria-label="x-axis tick label"] text')).toEqual(['100ms', '10ms']);
  expect(all('#sweep td:last-child')).toEqual(['worse', 'best', 'best', 'worse']);
});

test("a server's page has the load's CPUs, the proof of each setting and the file system", async () => {
  const set = serverSet({ free: [2, 0], limit: [9, 0.4] });
  set.run.variants[1].features = [
    { name: 'MemoryQoS', status: 'configured' },
    { name: 'limit', status: 'proved', evidence: 'cpu.max' },
  ];
  set.run.workloads[0].fileSystem = 'ext4 on /dev/vda';
  const { text } = await pageOf(set);
  expect(text('#where-it-ran')).toMatch(/limit · load.*wrk \(load pod\)0 shared/);
  expect(text('#proof-of-the-settings')).toMatch(/MemoryQoSconfigured, not proved.*limitprovedcpu\.max/);
  expect(text('header')).toContain('File system of server: ext4 on /dev/vda');
});

test('in a large run the outliers still open, and the other points are still drawn', async () => {
  const trial = ({ round, variant }) =>
    round === 77 && variant === 'none' ? { metrics: { time_s: 9 } } : undefined;
  const { document, text } = await pageOf(syntheticSet({ rounds: 300, trial }));
  expect(document.querySelector('#trials figure').querySelectorAll('[aria-label=dot] > *')).toHaveLength(600);
  expect(document.querySelectorAll('.trial').length).toBeLessThan(30);
  expect(text(document.querySelector('#outliers a').getAttribute('href'))).toMatch(
    /none, round 77An outlier/,
  );
});

test("only a log's end is shown, and never a file outside the result set", async (context) => {
  const outside = join(folderWith({ 'private.txt': 'not for the page' }), 'private.txt');
  const logs = ['long.log', 'link.log', `../../../..${outside}`];
  const set = syntheticSet({ rounds: 3, trial: ({ round }) => ({ log: logs[round - 1] }) });
  set.directory = await savedSet(context, set);
  await writeFile(join(set.directory, 'long.log'), `first${'.'.repeat(9000)}last`);
  await symlink(outside, join(set.directory, 'link.log'));
  const { html, text, document } = await pageOf(set, { pageFolder: join(set.directory, 'site') });
  expect(text('#trial-1 pre')).toMatch(/^\.+last$/);
  expect(document.querySelector('#trial-1 pre + a').getAttribute('href')).toBe('./../long.log');
  expect(html).not.toContain('not for the page');
});
