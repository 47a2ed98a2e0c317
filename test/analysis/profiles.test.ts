import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareRuns, compareVariants } from '../../src/analysis/compare.js';
import { shortName } from '../../src/analysis/profiles/hot-spots.js';
import { seededRandom } from '../../src/base/random.js';
import { renderPlots } from '../../src/report/html/plots.js';
import { renderReport } from '../../src/report/html/report-page.js';
import { renderMarkdown } from '../../src/report/markdown.js';
import { renderComparison } from '../../src/report/terminal.js';
import { hasCountRisen } from '../../src/stats/sample-counts.js';
import { pprofOf, profiledSet } from '../support/profiles.js';
import { syntheticSet } from '../support/result-sets.js';

const LOOP = 'k8s.io/apimachinery/pkg/util/wait.Until';
const [SYNC, RELIST] = ['kubelet.sync', 'pleg.Relist'].map((name) => `k8s.io/pkg/${name}`);
const usual = { [`${LOOP};${SYNC};syscall.Read`]: 10, [`${LOOP};${RELIST}`]: 20, 'runtime.gc': 30 };
const planted = {
  ...usual,
  [`${LOOP};${SYNC};syscall.Read`]: 60,
  [`${LOOP};${RELIST}`]: 40,
  'runtime.gc': 5,
};
const plantedSet = (options = {}) =>
  profiledSet(({ variant }) => pprofOf(variant === 'static' ? planted : usual), options);
const printed = (analysis, details = false) =>
  renderComparison(analysis, { colour: false, width: 500, details });
const codesOf = ({ notices }) => notices.map(({ code }) => code);

test('the functions that grew are named with their cumulative times, the largest rise first', () => {
  const where = { workload: 'npb-cg', candidate: 'static' };
  expect(compareVariants(plantedSet({ scenarios: ['alone', 'aggressor'] })).profiles).toEqual([
    {
      ...where,
      program: 'kubelet',
      functions: [
        { name: LOOP, baseline_s: 0.3, candidate_s: 1 },
        { name: SYNC, baseline_s: 0.1, candidate_s: 0.6 },
        { name: 'syscall.Read', baseline_s: 0.1, candidate_s: 0.6 },
        { name: RELIST, baseline_s: 0.2, candidate_s: 0.4 },
      ],
    },
    { ...where, program: 'containerd', functions: [] },
  ]);
});

test("the sentence names the daemon's own functions, and neither their wrappers nor Go's", () => {
  const analysis = compareVariants(plantedSet());
  const sentence =
    /Profile: kubelet took 1.05 s .* against 600 ms\. It grew in kubelet.sync \(\+500 ms\) and pleg.Relist/;
  expect(printed(analysis)).toMatch(sentence);
  expect(renderMarkdown(analysis)).toMatch(sentence);
  expect(printed(analysis, true)).toMatch(/kubelet.sync \* +100 ms +600 ms +\+500 ms/);
});

test('a function that calls itself counts once', () => {
  const set = profiledSet(({ variant }) =>
    pprofOf({ 'main.f;main.f;main.f': variant === 'static' ? 50 : 10 }),
  );
  expect(compareVariants(set).profiles[0].functions).toEqual([
    { name: 'main.f', baseline_s: 0.1, candidate_s: 0.5 },
  ]);
});

test('routine work in a trial that merely lasts longer names nothing', () => {
  const set = profiledSet(({ variant }) => {
    const seconds = variant === 'static' ? 15 : 5;
    return pprofOf({ [RELIST]: 20 * seconds }, seconds);
  });
  expect(printed(compareVariants(set))).toContain('no function of kubelet or containerd grew beyond noise');
});

test('failed trials and their rounds are left out', () => {
  const set = profiledSet(
    ({ variant, round }) => pprofOf(round === 1 && variant === 'static' ? planted : usual),
    {
      trial: ({ variant, round }) => (round === 1 && variant === 'static' ? { status: 'failed' } : {}),
    },
  );
  expect(compareVariants(set).profileTotals[0]).toMatchObject({
    rounds: 5,
    baseline_s: 0.6,
    candidate_s: 0.6,
  });
});

test('two runs are compared too, but not when only one was profiled', () => {
  const runOf = (samples) => profiledSet(() => pprofOf(samples), { variants: { none: 1 } });
  expect(compareRuns(runOf(usual), runOf(planted)).profiles[0].functions[0].name).toBe(LOOP);
  const lopsided = compareRuns(syntheticSet({ variants: { none: 1 } }), runOf(planted));
  expect(lopsided.profiles).toEqual([]);
  expect(codesOf(lopsided)).toContain('one-run-profiled');
});

test('too few rounds are said to be that, and never that nothing grew', () => {
  const analysis = compareVariants(plantedSet({ rounds: 2 }));
  expect(codesOf(analysis)).toContain('too-few-profiles');
  expect(printed(analysis)).not.toContain('beyond noise');
});

test.each([
  ['missing', (path) => rmSync(path), /ENOENT/],
  ['cut short', (path) => writeFileSync(path, pprofOf(usual).subarray(0, 40)), /unexpected end/],
  ['of another kind', (path) => writeFileSync(path, pprofOf(usual, 5, 'delay')), /not a CPU profile/],
  ['elsewhere', (_, trial) => (trial.profiles.kubelet = '../a.pprof'), /outside the result set/],
])('a profile that is %s is named, and does not count as zero', (_, spoil, reason) => {
  const set = plantedSet();
  spoil(join(set.directory, set.trials[0].profiles!.kubelet), set.trials[0]);
  const { notices, profileTotals } = compareVariants(set);
  expect(notices).toContainEqual({ code: 'unreadable-profiles', message: expect.stringMatching(reason) });
  expect(profileTotals[0]).toMatchObject({ rounds: 5, baseline_s: 0.6 });
});

test.each([3, 10])('in %i rounds of sampling noise, few runs name any of 200 functions', (rounds) => {
  const random = seededRandom(rounds);
  const poisson = (mean) => {
    let count = 0;
    for (let time = -Math.log(random()); time < mean; time -= Math.log(random())) count++;
    return count;
  };
  const side = (mean) => Array.from({ length: rounds }, () => poisson(mean));
  const rises = (before, after) =>
    hasCountRisen({ baseline: side(before), candidate: side(after), paired: true }, 200);
  const runs = Array.from({ length: 100 }, () =>
    Array.from({ length: 200 }, (_, index) => 1 + (index % 20)).some((mean) => rises(mean, mean)),
  );
  expect(runs.filter(Boolean).length).toBeLessThanOrEqual(5);
  expect(runs.filter(() => rises(5, 60)).length).toBeGreaterThan(90);
});

test('the flame graph marks what grew and what shrank, and names stay text', async () => {
  const hostile = 'main.<script>alert(1)</script>';
  const set = profiledSet(({ variant }) =>
    pprofOf({ ...(variant === 'static' ? planted : usual), [hostile]: 30 }),
  );
  const graphs = renderPlots(set).filter(({ name }) => name.startsWith('flame'));
  expect(graphs.map(({ name }) => name)).toEqual(['flame-graph-kubelet-npb-cg-static.svg']);
  for (const text of [graphs[0].svg, await renderReport(set)]) {
    expect(text).toContain('▲ kubelet.sync');
    expect(text).toContain('▼ runtime.gc');
    expect(text).toContain('main.&lt;script');
    expect(text).not.toContain('<script>alert');
  }
});

test('a run without profiles says nothing of them', async () => {
  const set = syntheticSet();
  expect(compareVariants(set).profiles).toEqual([]);
  expect(printed(compareVariants(set), true) + (await renderReport(set))).not.toMatch(/profile/i);
});

test.each([
  ['k8s.io/kubernetes/pkg/kubelet/cm.(*manager).Start', 'cm.(*manager).Start'],
  ['k8s.io/klog/v2.Infof', 'klog/v2.Infof'],
  ['slices.Sort[go.shape.[]k8s.io/api/core/v1.Pod]', 'slices.Sort[…]'],
])('%s is %s for short', (name, short) => expect(shortName(name)).toBe(short));
