import type { Analysis, Summary } from '../analysis/compare.js';
import { distinct, keyOf } from '../analysis/grouping.js';
import { describeCpus, describeQuota } from '../analysis/placement.js';
import { caseName, cutShort, formatAmount, formatP, listOf, plural } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, sideTitles, tableOf, type Block } from './blocks.js';

const MOST_PROBLEMS = 10;
const LONGEST_REASON = 300;

/** As read from inside the pods. Cases that were placed alike share a row. */
export function placementBlocks({ summaries }: Analysis): Block[] {
  const seen = summaries.flatMap((summary) =>
    summary.placements.map((placement) => ({ ...placement, summary })),
  );
  const groups = groupBy(seen, ({ summary, cpus, exclusive, quotaCpus, quotaPeriodMs, neighbourCpus }) =>
    keyOf(summary.variant, summary.scenario, cpus, exclusive, quotaCpus, quotaPeriodMs, neighbourCpus),
  );
  const workloadCount = distinct(summaries.map(({ workload }) => workload)).length;
  const rows = [...groups.values()].map((group) => ({
    ...group[0],
    trials: group.reduce((sum, { trials }) => sum + trials, 0),
    workloads: distinct(group.map(({ summary }) => summary.workload)),
  }));
  return section(
    'Where it ran',
    tableOf(rows, [
      { title: 'variant', role: 'key', cell: ({ summary }) => summary.variant },
      { title: 'scenario', role: 'key', cell: ({ summary }) => summary.scenario },
      { title: 'CPUs', role: 'text', cell: describeCpus },
      { title: 'CFS quota', role: 'text', cell: ({ quotaCpus }) => describeQuota(quotaCpus) ?? '' },
      {
        title: 'period',
        role: 'number',
        cell: ({ quotaCpus, quotaPeriodMs }) => (quotaCpus && quotaPeriodMs ? `${quotaPeriodMs} ms` : ''),
      },
      { title: 'neighbour CPUs', role: 'text', cell: ({ neighbourCpus }) => neighbourCpus ?? '' },
      { title: 'trials', role: 'number', cell: ({ trials }) => String(trials) },
      {
        title: 'workloads',
        role: 'text',
        cell: ({ workloads }) => (workloads.length < workloadCount ? listOf(workloads) : ''),
      },
    ]),
    containerTable(summaries),
  );
}

function containerTable(summaries: readonly Summary[]): Block {
  const rows = summaries.flatMap((summary) => summary.containers.map((seen) => ({ ...seen, summary })));
  return tableOf(rows, [
    { title: 'workload', role: 'key', cell: ({ summary }) => caseName(summary) },
    { title: 'variant', role: 'key', cell: ({ summary }) => summary.variant },
    { title: 'other container', role: 'text', cell: ({ container, role }) => `${container} (${role} pod)` },
    { title: 'CPUs', role: 'text', cell: ({ placement }) => describeCpus(placement) },
    { title: 'CFS quota', role: 'text', cell: ({ placement }) => describeQuota(placement.quotaCpus) ?? '' },
    { title: 'trials', role: 'number', cell: ({ trials }) => String(trials) },
  ]);
}

/** That the kubelet reports a setting is no proof that it acts. */
export function featureBlocks({ variants }: Analysis): Block[] {
  const rows = variants.flatMap(({ name: variant, features }) =>
    features.map((each) => ({ ...each, variant })),
  );
  return section(
    'Proof of the settings',
    tableOf(rows, [
      { title: 'variant', role: 'key', cell: ({ variant }) => variant },
      { title: 'setting', role: 'key', cell: ({ name }) => name },
      {
        title: 'status',
        role: 'text',
        cell: ({ status }) =>
          status === 'proved' ? status : { text: 'configured, not proved', tone: 'doubt' },
      },
      { title: 'evidence', role: 'text', cell: ({ evidence }) => evidence ?? '' },
    ]),
  );
}

export function spreadBlocks({ spread, pairs }: Analysis): Block[] {
  if (spread.length === 0) return [];
  const only = pairs.length === 1 ? pairs[0] : undefined;
  const [baseline, candidate] = sideTitles(only);
  const tones = { steadier: 'good', noisier: 'bad', inconclusive: 'quiet' } as const;
  return section(
    'Spread',
    tableOf([...groupBy(spread, caseName).values()].flat(), [
      { title: 'workload', role: 'key', cell: caseName },
      { title: 'variant', role: 'key', cell: (row) => (only ? '' : row.candidate) },
      {
        title: baseline,
        role: 'number',
        cell: (row) => `±${formatAmount(row.baselineSpread, row)}`,
      },
      {
        title: candidate,
        role: 'number',
        cell: (row) => `±${formatAmount(row.candidateSpread, row)}`,
      },
      { title: 'p', role: 'number', cell: ({ pAdjusted }) => formatP(pAdjusted) },
      { title: 'verdict', role: 'text', cell: ({ verdict }) => ({ text: verdict, tone: tones[verdict] }) },
    ]),
    note("A trial's mean distance from the median. Spread never gates."),
  );
}

export function leftOutBlocks({ summaries }: Analysis): Block[] {
  const problems = summaries.flatMap((summary) =>
    summary.problems.map((problem) => ({ ...problem, summary })),
  );
  const items = problems
    .sort((a, b) => b.trials - a.trials)
    .slice(0, MOST_PROBLEMS)
    .map(({ summary, trials, status, reason, log }) => {
      const brief = cutShort(reason, LONGEST_REASON);
      return `${caseName(summary)}, ${summary.variant}, ${trials} ${status}: ${brief}${log ? ` (${log})` : ''}`;
    });
  const more = problems.length - items.length;
  if (more > 0) items.push(`${plural(more, 'more reason')} in trials.jsonl`);
  return section('Trials left out', { type: 'list', items });
}
