import { describeDifference } from '../analysis/comparability.js';
import type { Analysis, RunOverview } from '../analysis/compare.js';
import { distinct } from '../analysis/grouping.js';
import { describeComponent, describeSetting } from '../analysis/settings.js';
import { listOf, plural } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { section, type Block, type Text } from './blocks.js';

const SOURCES = new Map([
  ['import', 'imported'],
  ['process', 'plain processes'],
]);

export function titleOf({ runs, pairs, variants, sweeps }: Analysis): string {
  const job = distinct(runs.map(({ name }) => name)).join(', ');
  if (runs.length > 1) return `${job}: after against before`;
  if (sweeps[0]) return `${job}: a sweep of ${listOf(sweeps[0].keys)}`;
  if (!pairs[0]) return `${job}: ${listOf(variants.map(({ name }) => name))}`;
  return `${job}: ${listOf(pairs.map(({ candidate }) => candidate))} against ${pairs[0].baseline}`;
}

export function headerBlocks(analysis: Analysis): Block[] {
  return [{ type: 'title', text: titleOf(analysis) }, ...leadBlocks(analysis)];
}

/** What stands under the title: what ran where, and the caveats. */
export function leadBlocks(analysis: Analysis): Block[] {
  const { differences } = analysis;
  return [
    { type: 'list', items: leadTexts(analysis) },
    ...section('What differs between the runs', {
      type: 'list',
      items: differences.map((each) => ({
        text: describeDifference(each),
        tone: each.blocking ? 'doubt' : undefined,
      })),
    }),
  ];
}

export function leadTexts(
  { runs, pairs, variants, notices, sweeps }: Analysis,
  { brief = false } = {},
): Text[] {
  const facts = runs.map(
    (run, index) =>
      (runs.length > 1 ? ['before: ', 'after: '][index]! + `${run.directory}, ` : '') +
      describeRun(run, brief),
  );
  const kubelets = describeKubelets(variants);
  if (brief && kubelets.length === 1) facts.push(`${facts.pop()}, ${kubelets.pop()}`);
  const asked = pairs.flatMap(({ candidate, settings }) => {
    const changes = settings.filter((setting) => setting.asked).map(describeSetting);
    return changes.length > 0 ? `Settings of ${candidate}: ${listOf(changes, '; ')}` : [];
  });
  const disks = runs.flatMap(({ fileSystems }) =>
    Object.entries(fileSystems).map(([workload, fileSystem]) => `File system of ${workload}: ${fileSystem}`),
  );
  return [
    ...facts,
    ...kubelets,
    ...(brief && sweeps.length > 0 ? [] : asked),
    ...distinct(disks),
    ...notices.map(({ message }): Text => ({ text: message, tone: 'doubt' })),
  ];
}

function describeRun(
  { provider, status, rounds, lastRound, trials, machine }: RunOverview,
  brief: boolean,
): string {
  return [
    SOURCES.get(provider) ?? `${provider} node`,
    machine && plural(machine.cpus.length, 'CPU') + (brief ? '' : ` (${machine.cpuModel})`),
    rounds !== undefined &&
      (status === 'complete' ? plural(rounds, 'round') : `up to round ${lastRound} of ${rounds}`),
    `${trials.ok} of ${plural(trials.total, 'trial')} valid`,
  ]
    .filter(Boolean)
    .join(', ');
}

function describeKubelets(variants: Analysis['variants']): string[] {
  const builds = groupBy(
    variants.filter(({ kubelet }) => kubelet),
    ({ kubelet }) => describeComponent(kubelet!),
  );
  return [...builds].map(([build, users]) =>
    builds.size === 1
      ? `kubelet ${users[0].kubelet!.version}`
      : `${listOf(users.map(({ name }) => name))}: kubelet ${build}`,
  );
}
