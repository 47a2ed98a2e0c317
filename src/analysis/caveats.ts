import { parseCpuList } from '../base/cpuset.js';
import type { Warning } from '../base/warning.js';
import type { ResultSet } from '../result/format.js';
import { lacksKubernetes } from '../result/no-kubernetes.js';
import type { Comparison } from './comparison.js';
import { wasDisturbed } from './disturbance.js';
import { distinct } from './grouping.js';
import { isOneSample, type Side } from './sides.js';
import { metricOf, type Summary } from './summary.js';
import { listOf, plural } from './wording.js';

/** Of a run's own warnings, those that change what its verdicts mean. */
const isNotice = ({ code }: Warning): boolean =>
  ['variants-alike', 'direction-assumed', 'unchecked-replies', 'variable-as-text'].includes(code);

/** What must stand beside the numbers wherever they are shown. */
export function noticesOf(sets: readonly ResultSet[], summaries: readonly Summary[]): Warning[] {
  const notices: Warning[] = sets.flatMap(({ run }) => run.warnings.filter(isNotice));
  if (sets.some(({ run }) => lacksKubernetes(run))) {
    const message = 'Measured with no Kubernetes: these are plain processes, and no kubelet placed them.';
    notices.push({ code: 'no-kubernetes', message });
  }
  for (const { run, directory } of sets.filter((set) => set.run.status !== 'complete')) {
    const state = run.status === 'running' ? 'is still running, or was killed' : 'is incomplete';
    const reason = run.reason ? `: ${run.reason.replace(/\.$/, '')}` : '';
    notices.push({
      code: 'incomplete',
      message: `The run${sets.length > 1 ? ` in ${directory}` : ''} ${state}${reason}.`,
    });
  }
  const synthetic = summaries.filter(({ labels }) => labels.data?.some((value) => /synthetic/i.test(value)));
  if (synthetic.length > 0) {
    const message = `${listOf(distinct(synthetic.map(({ workload }) => workload)))} ran on synthetic data.`;
    notices.push({ code: 'synthetic-data', message });
  }
  const scraped = scrapedMetrics(sets);
  const neverRead = summaries.flatMap((summary) =>
    summary.missing
      .filter(({ metric }) => scraped.has(metric) && !metricOf(summary, metric))
      .map(({ metric, reason }) => {
        const isReadByOthers = summaries.some(
          (other) => other.variant !== summary.variant && metricOf(other, metric),
        );
        return `${metric}${isReadByOthers ? ` under ${summary.variant}` : ''} (${reason})`;
      }),
  );
  if (neverRead.length > 0) {
    const message = `Never read: ${listOf(distinct(neverRead), '; ')}.`;
    notices.push({ code: 'metric-never-read', message });
  }
  const disturbed = sets.flatMap(({ run, trials }) =>
    trials.filter((trial) => wasDisturbed(trial, run)),
  ).length;
  if (disturbed > 0) {
    const message = `In ${plural(disturbed, 'trial')}, other processes or the hypervisor took a large share of the CPUs. Stop them and run again.`;
    notices.push({ code: 'disturbed', message });
  }
  const cramped = summaries.filter(usedOneOfItsCpus);
  if (cramped.length > 0) {
    const names = listOf(distinct(cramped.map(({ workload, variant }) => `${workload} under ${variant}`)));
    const message = `${names} had several threads and exclusive CPUs, yet used one CPU's time. Its threads may not have spread, as with isolcpus.`;
    notices.push({ code: 'threads-not-spread', message });
  }
  return notices;
}

function scrapedMetrics(sets: readonly ResultSet[]): Set<string> {
  const declared = sets.flatMap(({ run }) => run.workloads.flatMap(({ metrics }) => Object.entries(metrics)));
  return new Set(declared.filter(([, { source }]) => source !== undefined).map(([metric]) => metric));
}

function usedOneOfItsCpus(summary: Summary): boolean {
  const {
    placements: [placement],
    labels,
  } = summary;
  const median = (name: string): number => metricOf(summary, name)?.median ?? NaN;
  const cpus = placement?.exclusive ? (parseCpuList(placement.cpus) ?? []) : [];
  return cpus.length > 1 && Number(labels.threads?.[0]) > 1 && median('cpu_s') < 1.05 * median('wall_s');
}

export function unpairedNotice(comparisons: readonly Comparison[]): Warning[] {
  if (comparisons.every(({ paired, n }) => paired || n === 0)) return [];
  const message =
    'The trials are not paired by round, so drift of the machine is not controlled and can pass for a change.';
  return [{ code: 'unpaired', message }];
}

export function oneSampleNotice({ trials }: ResultSet, comparisons: readonly Comparison[]): Warning[] {
  const gating = distinct(comparisons.filter((row) => row.gating).map(({ metric }) => metric));
  const metrics = gating.filter((metric) => isOneSample(trials, metric));
  const message = `Each node's daemons ran throughout, so ${listOf(metrics)} has one sample and no verdict. Put it in the job's gate, and run again.`;
  return metrics.length > 0 ? [{ code: 'one-sample', message }] : [];
}

/** The reader's and the run's own warnings, and one for trials that the run does not list. */
export function warningsOf(
  { run, trials, warnings, directory }: ResultSet,
  sides: readonly Side[],
): Warning[] {
  const cases = sides.flatMap((side) => [...side.cases.values()]);
  const strays = trials.length - cases.reduce((sum, { summary }) => sum + summary.trials.total, 0);
  const message = `${directory}: left out ${plural(strays, 'trial')} whose variant, workload or scenario run.json does not list.`;
  return [
    ...warnings,
    ...run.warnings.filter((each) => !isNotice(each)),
    ...(strays > 0 ? [{ code: 'unlisted-trials', message }] : []),
  ];
}
