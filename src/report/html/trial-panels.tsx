import type { VNode } from 'preact';
import { reasonOf } from '../../analysis/odd-trials.js';
import { describeCpus, describeQuota } from '../../analysis/placement.js';
import { caseName, cutShort, formatValue } from '../../analysis/wording.js';
import { printable } from '../../base/printable.js';
import type { Placement, Trial } from '../../result/format.js';
import { note, plain, section, tableOf, type Block } from '../blocks.js';
import { Blocks } from './block-view.js';
import type { Section } from './page.js';
import type { ToldTrial } from './trials-to-tell.js';

const MOST_LISTED = 20;
const LONGEST_REASON = 1000;
const SHOWN_METRICS = [
  'wall_s',
  'cpu_s',
  'runqueue_wait_s',
  'throttled_s',
  'steal_s',
  'foreign_cpu_s',
  'migrations_count',
];

export function linkTo({ position }: ToldTrial): string {
  return `#trial-${position}`;
}

export function oddTrialSection(trials: readonly ToldTrial[]): Section[] {
  const outliers = trials.filter(({ oddness }) => oddness > 0).sort((a, b) => b.oddness - a.oddness);
  if (outliers.length === 0) return [];
  const table = tableOf(outliers.slice(0, MOST_LISTED), [
    {
      title: 'trial',
      role: 'key',
      cell: (row) => ({ text: trialName(row), tone: undefined, href: linkTo(row) }),
    },
    { title: 'value', role: 'number', cell: (row) => valueOf(row, row.workload.primary) },
    { title: 'median', role: 'number', cell: (row) => medianOf(row, row.workload.primary) },
    { title: 'what stands out', role: 'text', cell: (row) => cutShort(reasonOf(row), LONGEST_REASON) },
  ]);
  const which = outliers.length > MOST_LISTED ? `The ${MOST_LISTED} furthest trials` : 'Trials';
  const legend = note(
    `${which} beyond the whiskers of their box. They are valid, and count in the verdicts.`,
  );
  return [{ heading: 'Outliers', content: <Blocks blocks={[table, legend]} /> }];
}

/** Each opens when a point or a link names it. */
export function TrialPanels({ trials }: { trials: readonly ToldTrial[] }): VNode {
  return (
    <>
      {trials.map((told) => (
        <aside class="trial" id={linkTo(told).slice(1)}>
          {/* No element has this name, so the page stays where it is. */}
          <a class="close" href="#closed">
            Close
          </a>
          <Blocks blocks={trialBlocks(told)} />
          <LogView {...told} />
        </aside>
      ))}
    </>
  );
}

function trialBlocks(told: ToldTrial): Block[] {
  const { trial, workload, oddness } = told;
  const metrics = [...new Set([workload.primary, ...SHOWN_METRICS])].filter((metric) =>
    valueOf(told, metric),
  );
  const text = (oddness > 0 ? 'An outlier. ' : '') + cutShort(reasonOf(told), LONGEST_REASON);
  return [
    { type: 'heading', text: trialName(told) },
    { type: 'paragraph', text: { text, tone: oddness > 0 || trial.status !== 'ok' ? 'doubt' : undefined } },
    tableOf(metrics, [
      { title: 'metric', role: 'key', cell: (metric) => metric },
      { title: 'this trial', role: 'number', cell: (metric) => valueOf(told, metric) },
      { title: 'median', role: 'number', cell: (metric) => medianOf(told, metric) },
    ]),
    ...section('Placement', { type: 'list', items: placementLines(trial) }),
  ];
}

function placementLines({ placement, neighbour, containers = [] }: Trial): string[] {
  return [
    ...(placement ? [`Workload: ${describePlacement(placement)}`] : []),
    ...containers.map((each) => `${each.container} (${each.role} pod): ${describePlacement(each.placement)}`),
    ...(neighbour ? [`Neighbour ${neighbour.name}: CPUs ${neighbour.cpus}`] : []),
  ];
}

function describePlacement(placement: Placement): string {
  const { quotaCpus, quotaPeriodMs, memoryNodes } = placement;
  const quota = describeQuota(quotaCpus);
  return [
    `CPUs ${describeCpus(placement)}`,
    quota && `CFS quota ${quota}`,
    quotaCpus && quotaPeriodMs && `period ${quotaPeriodMs} ms`,
    memoryNodes && `NUMA node list ${memoryNodes}`,
  ]
    .filter(Boolean)
    .join(', ');
}

function LogView({ log, trial }: ToldTrial): VNode {
  if (!log)
    return (
      <p class="quiet">
        {trial.log ? `Its log, ${plain(trial.log)}, is not in the result set.` : 'It has no log.'}
      </p>
    );
  return (
    <>
      <h3>{log.isWhole ? 'Log' : 'The end of the log'}</h3>
      <pre>{printable(log.end)}</pre>
      <a href={log.href}>{plain(trial.log!)}</a>
    </>
  );
}

function trialName({ trial, position }: ToldTrial): string {
  const round = trial.round === undefined ? '' : `, round ${trial.round}`;
  return `Trial ${position}: ${caseName(trial)}, ${trial.variant}${round}`;
}

function valueOf({ trial, workload }: ToldTrial, metric: string): string {
  const value = trial.metrics[metric];
  return typeof value === 'number' ? formatValue(value, workload.metrics[metric]?.unit ?? '') : '';
}

function medianOf({ boxOf, workload }: ToldTrial, metric: string): string {
  const box = boxOf(metric);
  return box ? formatValue(box.median, workload.metrics[metric]?.unit ?? '') : 'n/a';
}
