import { sweepName } from '../analysis/answer/sweep-sentences.js';
import type { Analysis } from '../analysis/compare.js';
import { keyOf } from '../analysis/grouping.js';
import type { SweepPoint } from '../analysis/sweep.js';
import { formatChange, formatInterval, formatValue } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, tableOf, type Block, type Table, type Text } from './blocks.js';

const STANDINGS = {
  best: { text: 'best', tone: 'good' },
  same: { text: 'same', tone: undefined },
  inconclusive: { text: 'inconclusive', tone: 'doubt' },
  worse: { text: 'worse', tone: 'bad' },
  'no data': { text: 'no data', tone: 'doubt' },
} as const satisfies Record<SweepPoint['standing'], Text>;

export function sweepBlocks(analysis: Analysis): Block[] {
  if (analysis.sweeps.length === 0) return [];
  return section(
    'Sweep',
    ...sweepTables(analysis),
    note(
      'Each value is compared with the best within rounds. The verdicts allow for every pair of values; the intervals do not.',
    ),
  );
}

/** In the order of the values. Sweeps of the same metric share a table. */
export function sweepTables({ sweeps }: Analysis): Table[] {
  return [...groupBy(sweeps, ({ metric, keys }) => keyOf(metric, ...keys)).values()].map((alike) => {
    const { keys, metric } = alike[0];
    const rows = alike.flatMap((sweep) => sweep.points.map((point) => ({ sweep, ...point })));
    return tableOf(rows, [
      { title: 'workload', role: 'key', cell: ({ sweep }) => (sweeps.length > 1 ? sweepName(sweep) : '') },
      {
        title: keys.map((key) => key.replace(/^kubelet\./, '')).join(' / '),
        role: 'key',
        cell: ({ label }) => label,
      },
      {
        title: metric,
        role: 'number',
        cell: ({ median, sweep }) => (median === null ? 'n/a' : formatValue(median, sweep.unit)),
      },
      {
        title: 'against best',
        role: 'number',
        cell: ({ change, sweep }) => (change === null ? '' : formatChange(change, sweep)),
      },
      {
        title: '95% interval',
        role: 'number',
        cell: ({ interval, sweep }) => (interval ? formatInterval(interval, sweep) : ''),
      },
      { title: 'verdict', role: 'text', cell: ({ standing }) => STANDINGS[standing] },
    ]);
  });
}
