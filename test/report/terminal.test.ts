import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { renderComparison, wantsColour } from '../../src/report/terminal.js';
import { probed, syntheticSet } from '../support/result-sets.js';

const render = (options, colour = false) =>
  renderComparison(compareVariants(syntheticSet(options)), { colour, details: true });
const PINNING = { variants: { none: 1, static: 0.55 }, noise: 0.04, trial: probed };

test('behaviour comes first, then verdicts, then where the time went and where each variant ran', () => {
  expect(render(PINNING)).toMatchInlineSnapshot(`
    "synthetic: static against none
      - local node, 2 CPUs (Synthetic CPU), 10 rounds, 20 of 20 trials valid

    Changes in behaviour
      - Placement differs: 2 shared CPUs under none, 1 exclusive CPU under static.
      - The container's CFS quota differs: 1 CPU under none, unlimited under static.

    Verdicts
      workload          metric    none  static  change      95% interval      p  verdict
      npb-cg/aggressor  time_s  1.01 s  542 ms  -46.3%  -47.9% to -44.3%  0.002  better
      Values are medians; the threshold is 2%.

    Where the time went
                    run     CPU  run-queue                                   pod  neighbour
        variant    time    time       wait  throttled  steal  migrations   start       work
      npb-cg/aggressor
        none     1.02 s  514 ms     490 ms    3.98 ms      0          40  295 ms    1.50k/s
        static   552 ms  502 ms    42.3 ms          0      0           0  300 ms    1.00k/s
        change   -45.9%       ~     -92.4%   -3.96 ms      ~         -40       ~     -32.8%
      Run time is wall_s, with any set-up. The times overlap, and do not add up. ~ is no clear change,
      given how many are compared.

      - npb-cg/aggressor: It waited less for a CPU (run-queue wait 490 ms → 42.3 ms). The neighbour lost
        32.8% of its throughput.

    Where it ran
      variant  scenario   CPUs         CFS quota  neighbour CPUs  trials
      none     aggressor  0-1 shared   1 CPU      0-1                 10
      static   aggressor  1 exclusive  unlimited  0                   10

    Spread
      workload           none  static      p  verdict
      npb-cg/aggressor  ±3.0%   ±2.9%  0.942  inconclusive
      A trial's mean distance from the median. Spread never gates.

    Result: 1 better, 2 changes in behaviour.

    Also worse: neighbour_work_per_s -32.8% (1.50k work/s → 1.00k work/s).
    Also better: runqueue_wait_s, wall_s, throttled_s, migrations_count.

    Answer: npb-cg is better under static than under none: it takes 46.3% less time (95% interval -47.9%
    to -44.3%).
    Why: npb-cg waited less for a CPU (run-queue wait 490 ms → 42.3 ms).
    Next: Weigh what else got worse; --metric NAME gates on it.
    "
  `);
});

test('long names, many variants and inconclusive rows still fit 100 columns', () => {
  const text = render({
    variants: { 'kubelet-1.32.3-none': 1, 'kubelet-1.33.4-static-full-pcpus': 1, static: 3 },
    workloads: ['pytorch-wide-deep', 'npb-cg'],
    scenarios: ['alone', 'aggressor', 'colocated'],
    noise: 0.1,
    trial: probed,
  });
  expect(text.split('\n').filter((line) => line.length > 100)).toEqual([]);
  expect(text).toMatch(/inconclusive +\d+ rounds/);
  expect(text).toMatch(/Answer: [^]*Owners:\salice\./);
});

test('a very long name gets a line of its own, and a long list of CPUs wraps in its column, whole', () => {
  const name = 'kubelet-1.33.4-static-full-pcpus-only-distribute-across-numa';
  const cpus = Array.from({ length: 48 }, (_, index) => 2 * index).join();
  const text = render({
    variants: { none: 1, [name]: 2 },
    trial: (trial, normal) => ({ ...probed(trial, normal), placement: { cpus, exclusive: true } }),
  });
  expect(text.split('\n').filter((line) => line.length > 100)).toEqual([]);
  expect(text).toMatch(new RegExp(`\n +none +1\\.0\\d s.*\n +${name}\n +2\\.0\\d s.*\n +change +\\+`));
  const [, placements] = text.split('Where it ran');
  expect(placements.match(/\d+,[\d,]*|94/g).join('')).toContain(cpus);
});

test('colour changes nothing but colour, and is only for a terminal without NO_COLOR', () => {
  expect(render(PINNING, true)).toContain('\x1b[32mbetter');
  expect(stripVTControlCharacters(render(PINNING, true))).toBe(render(PINNING));
  expect(wantsColour({ isTTY: true }, {})).toBe(true);
  expect(wantsColour({ isTTY: true }, { NO_COLOR: '1' })).toBe(false);
  expect(wantsColour({}, {})).toBe(false);
});

test('names and reasons cannot move the cursor or start a line', () => {
  const text = render({
    variants: { none: 1, '\x1b[2Jred\r': 1 },
    trial: ({ round }) => (round === 1 ? { status: 'failed', reason: 'oops\x07\n::error::second line' } : {}),
  });
  expect(text.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(text).toContain('1 failed: oops ::error::second line');
});

test('results without Kubernetes say so at the top and in the answer', () => {
  const lines = render({ run: { provider: 'process' } })
    .trim()
    .split('\n');
  expect(lines.slice(0, 3).join()).toContain('no Kubernetes');
  expect(lines.find((line) => line.startsWith('Answer:'))).toContain('no Kubernetes');
});

test('a confounded verdict, a lower bound and an unread metric are marked where they stand', () => {
  const trial = ({ variant }) => ({
    labels: { threads: variant === 'none' ? '40' : '2' },
    metrics: { runqueue_wait_s: 0.1 },
    lowerBounds: ['runqueue_wait_s'],
    missing: { steal_s: 'no /proc/stat' },
  });
  expect(render({ trial })).toContain('same, confounded');
  expect(render({ trial })).toMatch(/none +≥100 ms +n\/a/);
});

test('one variant shows its medians, and a run without trials shows no data', () => {
  expect(render({ variants: { only: 2 } })).toMatch(/npb-cg\/aggressor +time_s +2\.0\d s/);
  expect(render({ trial: () => null })).toContain('no data');
});

const flat = (options) => render(options).replace(/\s+/g, ' ');

test('the smallest detectable changes name their candidates when there are several', () => {
  const text = flat({ variants: { none: 1, a: 1, b: 1 }, noise: 0.1 });
  expect(text).toMatch(/% in npb-cg\/aggressor \(a\), \S+% in npb-cg\/aggressor \(b\)\./);
});

test('a workload that was never measured is not counted as inconclusive', () => {
  const trial = ({ workload }) => (workload === 'lost' ? null : undefined);
  expect(flat({ workloads: ['kept', 'lost'], trial })).toContain('Result: 1 same, 1 with no data.');
});

test('a change far from the ratio of the medians is explained', () => {
  const times = { none: [1, 1, 1, 3, 3, 3, 3], static: [1, 1, 1, 1, 3, 3, 3] };
  const trial = ({ variant, round }) => ({ metrics: { time_s: times[variant][round - 1] } });
  expect(flat({ rounds: 7, trial })).toContain('The change is estimated round by round');
  expect(flat({})).not.toContain('round by round');
});
