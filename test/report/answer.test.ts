import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { checkResultSet } from '../../src/analysis/gate.js';
import { settledAtLook } from '../../src/analysis/settled.js';
import { packagePath } from '../../src/base/package.js';
import { gateConclusion } from '../../src/report/gate-blocks.js';
import { renderComparison } from '../../src/report/terminal.js';
import { readResultSet } from '../../src/result/reader.js';
import { LOAD_METRICS, STANDARD_METRICS } from '../../src/result/standard-metrics.js';
import { probed, serverSet, sweepSet, syntheticSet } from '../support/result-sets.js';

const linesOf = (set) => renderComparison(compareVariants(set), { colour: false }).trimEnd().split('\n');
const textOf = (set) => linesOf(set).join(' ').replace(/\s+/g, ' ');
const LIMITED = { 'no-limit': [2, 0], limit: [8, 0.4] };

test('the stored run fits a small terminal, with a line to spare for the path of its report', async () => {
  const lines = linesOf(await readResultSet(packagePath('results/example')));
  expect(lines.length).toBeLessThan(24);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
});

test.for([
  [
    'better',
    0.6,
    0.02,
    /^Answer: \S+ is better under static than under none: it takes \d.*95% interval.*So is.*Why: \S+ waited less/,
  ],
  ['worse', 1.5, 0.02, /^Answer: \S+ is worse .* more time .*Owners: alice/],
  ['the same', 1, 0.003, /^Answer: No change beyond 2% between none and static in npb-cg, wide-deep\./],
  [
    'inconclusive',
    1,
    0.05,
    /^Answer: No clear change between none and static .*Next: To resolve a change of 2% takes about \d+ rounds/,
  ],
  [
    'too noisy',
    1,
    0.6,
    /^Answer: No clear change .*Next: Raise the threshold: even 1000 rounds resolve only/,
  ],
])('a small job that is %s ends with its answer', ([, factor, noise, answer]) => {
  const lines = linesOf(
    syntheticSet({
      variants: { none: 1, static: factor },
      workloads: ['npb-cg', 'wide-deep'],
      noise,
      trial: probed,
    }),
  );
  expect(lines.length).toBeLessThan(24);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  expect(lines.slice(lines.lastIndexOf('') + 1).join(' ')).toMatch(answer);
});

test('of many workloads, the one that regressed is in the table and leads the answer', () => {
  const workloads = Array.from({ length: 60 }, (_, index) => `w${index}`);
  const trial = ({ workload, variant }) =>
    workload === 'w59' && variant === 'static' ? { metrics: { time_s: 2 } } : undefined;
  expect(textOf(syntheticSet({ workloads, rounds: 14, trial }))).toMatch(
    /w59\/aggressor .* worse .*Not shown: 30 rows.*Answer: w59 is worse/,
  );
});

test('missing data is never called a result', () => {
  const trial = ({ variant }) =>
    variant === 'static' ? { status: 'rejected', reason: 'SMTAlignmentError' } : undefined;
  expect(textOf(syntheticSet({ trial }))).toMatch(
    /SMTAlignmentError.*Answer: No valid trials to compare for npb-cg\. Under static: SMTAlignmentError\./,
  );
  expect(textOf(syntheticSet({ run: { status: 'incomplete' } }))).toMatch(
    /Take care: the run is incomplete\. Next: .*--resume/,
  );
});

test("a server's latency is explained by the share of periods in which it was throttled", () => {
  expect(textOf(serverSet(LIMITED))).toMatch(
    /p99_ms is \d+% higher.*Why: The server was throttled in 40\.0% of CFS periods under limit, and never under no-limit\./,
  );
  const withoutPeriod = serverSet(LIMITED, { trial: () => ({ placement: { cpus: '0', exclusive: false } }) });
  expect(textOf(withoutPeriod)).toContain(
    'Why: The server was stopped more by its CFS quota (throttled 0 → 400 ms).',
  );
});

test.for([0, 0.001])('throttling in %d of the periods explains nothing', (share) => {
  expect(textOf(serverSet({ a: [2, 0], b: [8, share] }))).toContain('Why: Not known');
});

test('throttling that fell does not explain latency that rose', () => {
  expect(textOf(serverSet({ a: [2, 0.4], b: [8, 0] }))).toContain('Why: Not known');
});

test("a trial's warning is told once for each code and case, with a count, and qualifies the answer", () => {
  const warnings = [{ code: 'load-bottleneck', message: 'The load was busy.' }];
  const text = textOf(
    serverSet(LIMITED, {
      trial: ({ round, variant }) => (round <= 3 && variant === 'limit' ? { warnings } : {}),
    }),
  );
  expect(text.match(/The load was busy/g)).toHaveLength(1);
  expect(text).toContain('server/alone, in 3 of 20 trials, all under limit: The load was busy.');
  expect(text).toContain('Take care: the load generator was the bottleneck.');
});

test('a setting without proof is named only where the variants differ in it', () => {
  const features = [{ name: 'maxPods', status: 'configured' }];
  const textWith = (...variants) =>
    textOf(
      syntheticSet({
        run: { variants: variants.map((each, at) => ({ name: ['none', 'static'][at], ...each })) },
      }),
    );
  expect(textWith({}, { features })).toContain('Configured, not proved: maxPods under static.');
  expect(textWith({ features, kubelet: { maxPods: 1 } }, { features, kubelet: { maxPods: 2 } })).toContain(
    'Configured, not proved: maxPods.',
  );
  expect(textWith({ features }, { features })).not.toContain('not proved');
});

test('a sweep is a table in the order of its values', () => {
  expect(textOf(sweepSet({ '5ms': 2, '100ms': 1, '20ms': 1.5 }))).toMatch(
    / 5ms .* worse 100ms \S+ m?s best 20ms .* worse .*Answer:/,
  );
});

test('on a disturbed machine, the advice is to quieten it before asking for more rounds', () => {
  const set = syntheticSet({ noise: 0.3, trial: () => ({ metrics: { wall_s: 1, foreign_cpu_s: 0.9 } }) });
  expect(textOf(set)).toMatch(/Take care: other processes disturbed it\. Next: Stop the other processes/);
});

test('an interval that leaves out zero beside an open verdict is explained', () => {
  // One round in eight goes the other way, which is significant alone and not as one of two.
  const trial = ({ variant, round }) => ({
    metrics: { time_s: variant === 'none' ? 1 : 1 + (round === 3 ? 0.03 : -0.01 * round) },
  });
  const set = syntheticSet({ workloads: ['a', 'b'], rounds: 8, trial });
  expect(compareVariants(set).answer).toMatch(/^No clear change .*, given how many are compared\.$/);
});

test("a sweep's side lines name the value that they are measured against", () => {
  const trial = ({ variant, metrics }, normal) => ({
    metrics: { ...metrics, peak_memory_bytes: (variant === '10ms' ? 2e8 : 1e8) + 1e6 * normal() },
  });
  expect(textOf(sweepSet({ '100ms': 2, '50ms': 1.4, '10ms': 1 }, { trial }))).toMatch(
    /Also worse than 100ms: peak_memory_bytes \+\d+.*? under 10ms\./,
  );
});

function timedSet(seconds, rounds, metricsOf = (_variant) => ({})) {
  const trial = ({ variant }, normal) => ({
    metrics: { wall_s: seconds + 0.005 * normal(), ...metricsOf(variant) },
  });
  const set = syntheticSet({ rounds, trial });
  Object.assign(set.run.workloads[0], {
    primary: 'wall_s',
    metrics: STANDARD_METRICS,
  });
  return set;
}

test.for([
  [5.05, 10, true, 'No change beyond 2%'],
  [5.05, 2, true, 'Too few rounds'],
  [5.4, 10, false, 'No change beyond 2%'],
])('a run time of %s s in %s rounds is taken for a set time: %s', ([seconds, rounds, isDoubted, verdict]) => {
  const text = textOf(timedSet(seconds, rounds));
  expect(text).toContain(verdict);
  expect(/Take care: a program may run for a set time.*Next: .*metrics/.test(text)).toBe(isDoubted);
});

test('the last line of a check repeats what casts doubt on it', () => {
  const lastLine = (seconds) => gateConclusion(checkResultSet(timedSet(seconds, 10))).text;
  expect(lastLine(5.05)).toEqual({
    text: expect.stringMatching(/^PASS: .* Take care: a program may run for a set time/),
    tone: 'doubt',
  });
  expect(lastLine(5.4)).toEqual({ text: expect.stringMatching(/^PASS: .*hiding\.$/), tone: 'good' });
});

test.for([
  ['half its CPU time to throttling', { cpu_s: 0.75, throttled_s: 0.75 }, 'incomplete'],
  ['half its CPU time to waiting', { cpu_s: 0.75, runqueue_wait_s: 0.75 }, 'incomplete'],
  ['nine tenths, and ends a CFS period late', { wall_s: 1.57, cpu_s: 0.16, throttled_s: 1.4 }, 'incomplete'],
  ['CPU time that it only spun away', { cpu_s: 0.75 }, 'pass'],
  ['time in which it slept anyway', { runqueue_wait_s: 0.75 }, 'pass'],
])('a program that takes no longer though it loses %s', ([, lost, outcome]) => {
  const free = { cpu_s: 1.5, throttled_s: 0, runqueue_wait_s: 0.001 };
  const set = timedSet(1.5, 8, (variant) => ({ ...free, ...(variant === 'static' && lost) }));
  expect(checkResultSet(set).outcome).toBe(outcome);
  expect(compareVariants(set).answer).toMatch(
    outcome === 'pass' ? /^No change beyond 2%[^:]*$/ : /^Cannot tell how .*set time/,
  );
  expect(textOf(set).includes('Also better: cpu_s')).toBe(outcome === 'pass' && 'cpu_s' in (lost as object));
});

test.for([
  ['starved', { cpu_s: 0.9, runqueue_wait_s: 0.1 }, 'incomplete', 'cannot tell'],
  ['thrifty', { cpu_s: 0.9 }, 'pass', 'better'],
])('less CPU time within a set duration, when %s', ([, lost, outcome, verdict]) => {
  const set = timedSet(1, 8, (variant) => ({
    cpu_s: 1,
    runqueue_wait_s: 0.001,
    ...(variant === 'static' && lost),
  }));
  set.run.workloads[0].primary = 'cpu_s';
  expect(checkResultSet(set).outcome).toBe(outcome);
  expect(textOf(set)).toContain(`-10.0% ${verdict as string} `);
});

test('a budget spends no more on a verdict that is withheld', () => {
  const starved = (variant) =>
    variant === 'static' ? { cpu_s: 0.75, throttled_s: 0.75 } : { cpu_s: 1.5, throttled_s: 0 };
  const set = timedSet(1.5, 12, starved);
  set.run.budget = { seconds: 60, looks: [12], settled: [] };
  const open = [{ workload: set.trials[0].workload, scenario: set.trials[0].scenario }];
  expect(settledAtLook(set, open, 12)).toEqual(open);
});

test('starving is seen in six rounds, though the correction hides it among many metrics', () => {
  const trial = ({ variant, round }, normal) => ({
    metrics: {
      ...Object.fromEntries(Object.keys(STANDARD_METRICS).map((name) => [name, 1 + 0.001 * normal()])),
      ...(variant === 'none' ? { runqueue_wait_s: 0.1 ** round } : { cpu_s: 0.5, runqueue_wait_s: 0.5 }),
    },
  });
  const set = syntheticSet({ rounds: 6, trial });
  Object.assign(set.run.workloads[0], { primary: 'cpu_s', metrics: STANDARD_METRICS });
  expect(compareVariants(set).answer).toMatch(/^Cannot tell/);
});

test('a sweep does not call the most starved value the best', () => {
  const cpus = { '100ms': 1, '50ms': 0.5, '10ms': 0.1 };
  const trial = ({ variant }) => ({
    metrics: { wall_s: 1, cpu_s: cpus[variant], throttled_s: 1 - cpus[variant] },
  });
  const set = sweepSet(cpus, { trial });
  Object.assign(set.run.workloads[0], { primary: 'cpu_s', metrics: STANDARD_METRICS });
  expect(textOf(set)).toContain('Answer: Cannot tell');
  expect(textOf(set)).not.toContain('best');
});

/** A throttled server whose rate the candidate multiplies by five. */
function rateSet([before, after], run = {}) {
  const metrics = {
    requests_per_s: { unit: 'requests/s', better: 'higher' },
    ...STANDARD_METRICS,
    ...LOAD_METRICS,
  };
  const trial = ({ variant }, normal) => {
    const [factor, { cpu_s, throttled_s, periods }] = variant === 'before' ? [1, before] : [5, after];
    const requests_per_s = 1000 * factor * Math.exp(0.02 * normal());
    return {
      metrics: {
        requests_per_s,
        load_cpu_ratio: 0.1 * factor,
        wall_s: 5,
        cpu_s,
        throttled_s,
        throttled_periods_count: periods,
      },
    };
  };
  const workloads = [{ name: 'server', scenarios: ['alone'], primary: 'requests_per_s', metrics }];
  return serverSet({ before: [1, 1], after: [1, 1] }, { trial, run: { workloads, ...run } });
}
const THROTTLED = { cpu_s: 1, throttled_s: 4, periods: 49 };
const UNTHROTTLED = { cpu_s: 5, throttled_s: 0, periods: 0 };

test('throttling explains a rate only if the server got that much more CPU', () => {
  expect(textOf(rateSet([THROTTLED, UNTHROTTLED]))).toContain(
    'Why: The server was throttled in 98.0% of CFS periods under before',
  );
  expect(textOf(rateSet([THROTTLED, { ...THROTTLED, throttled_s: 3.5 }]))).toContain('Why: Not known');
});

test('more throttled periods are never the reason for a gain', () => {
  expect(textOf(rateSet([THROTTLED, { cpu_s: 4, throttled_s: 1, periods: 50 }]))).toContain(
    'Why: The server was stopped less by its CFS quota',
  );
});

test('a load that is busier with a faster server is no loss', () => {
  expect(textOf(rateSet([THROTTLED, UNTHROTTLED]))).not.toContain('load_cpu_ratio');
});

test('replies that nothing checked cast doubt on the answer', () => {
  const warnings = [{ code: 'unchecked-replies', message: 'Nothing checks the replies.' }];
  expect(textOf(rateSet([THROTTLED, UNTHROTTLED], { warnings }))).toMatch(
    /Take care: errors may have counted.*Next: Look for errors/,
  );
});

test('a run that stopped early says how far it came', () => {
  const set = syntheticSet({ rounds: 3 });
  Object.assign(set.run, { status: 'incomplete', rounds: 8 });
  expect(textOf(set)).toContain('up to round 3 of 8, 6 of 6 trials valid');
});

test('with too few rounds, the largest change is named and none is denied', () => {
  const trial = ({ workload, variant }) =>
    workload === 'e' && variant === 'static' ? { metrics: { time_s: 6 } } : undefined;
  expect(textOf(syntheticSet({ workloads: ['a', 'b', 'c', 'd', 'e'], rounds: 2, trial }))).toMatch(
    /Answer: Too few rounds for a verdict .* The largest so far is \+\d{3}%, in e\./,
  );
});

test.for([
  [1, /^npb-cg was stopped more by its CFS quota \([^)]*\)\.$/],
  [3, /^npb-cg waited longer for a CPU /],
])('%s s of waiting beside 1 s of throttling', ([runqueue_wait_s, why]) => {
  const slowed = { wall_s: 1.5 + runqueue_wait_s, throttled_s: 1, runqueue_wait_s };
  const set = timedSet(1.5, 8, (variant) => ({
    cpu_s: 1.5,
    throttled_s: 0,
    runqueue_wait_s: 0.001,
    ...(variant === 'static' && slowed),
  }));
  expect(/Why: (.*) Next:/.exec(textOf(set))[1]).toMatch(why);
});
