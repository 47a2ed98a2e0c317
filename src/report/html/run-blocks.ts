import { describeProvider } from '../../analysis/comparability.js';
import type { Analysis } from '../../analysis/compare.js';
import { distinct } from '../../analysis/grouping.js';
import { describeComponent, describeParams } from '../../analysis/settings.js';
import { caseName, cutShort, formatValue, listOf } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { describeMachine } from '../../base/machine.js';
import type { Run } from '../../result/format.js';
import { section, tableOf, warningBlocks, type Block } from '../blocks.js';

const LONGEST_REASON = 1000;

/** Trials that count for nothing, and metrics that valid trials lack. */
export function problemBlocks(
  { summaries, warnings }: Analysis,
  linkToLog: (log: string) => string | undefined,
): Block[] {
  const problems = summaries.flatMap((summary) => summary.problems.map((each) => ({ ...each, summary })));
  const missing = groupBy(
    summaries.flatMap((summary) => summary.missing.map((each) => ({ ...each, name: caseName(summary) }))),
    ({ reason }) => reason,
  );
  return [
    ...section(
      'Trials left out',
      tableOf(problems, [
        { title: 'workload', role: 'key', cell: ({ summary }) => caseName(summary) },
        { title: 'variant', role: 'key', cell: ({ summary }) => summary.variant },
        {
          title: 'trials',
          role: 'number',
          cell: ({ trials, summary }) => `${trials} of ${summary.trials.total}`,
        },
        { title: 'status', role: 'text', cell: ({ status }) => status },
        { title: 'reason', role: 'text', cell: ({ reason }) => cutShort(reason, LONGEST_REASON) },
        {
          title: 'first log',
          role: 'text',
          cell: ({ log }) => (log ? { text: log, tone: undefined, href: linkToLog(log) } : ''),
        },
      ]),
    ),
    ...section(
      'Not measured',
      tableOf(
        [...missing],
        [
          {
            title: 'metrics',
            role: 'text',
            cell: ([, alike]) => listOf(distinct(alike.map(({ metric }) => metric))),
          },
          { title: 'in', role: 'text', cell: ([, alike]) => listOf(distinct(alike.map(({ name }) => name))) },
          { title: 'reason', role: 'text', cell: ([reason]) => cutShort(reason, LONGEST_REASON) },
        ],
      ),
    ),
    ...warningBlocks(warnings),
  ];
}

export function configurationBlocks(run: Run, { pairs }: Analysis): Block[] {
  const settings = pairs.flatMap((pair) => pair.settings.map((setting) => ({ ...setting, pair })));
  return section(
    'Configuration',
    tableOf(settings, [
      { title: 'variant', role: 'key', cell: ({ pair }) => pair.candidate },
      { title: 'setting', role: 'key', cell: ({ key }) => key },
      { title: `under ${pairs[0]?.baseline}`, role: 'text', cell: ({ before }) => before },
      { title: 'under the variant', role: 'text', cell: ({ after }) => after },
      {
        title: 'source',
        role: 'text',
        cell: ({ asked }) => (asked ? 'the job' : { text: 'a default', tone: 'doubt' }),
      },
    ]),
    tableOf(run.workloads, [
      { title: 'workload', role: 'key', cell: ({ name }) => name },
      { title: 'primary metric', role: 'text', cell: ({ primary }) => primary },
      { title: 'CPUs', role: 'number', cell: ({ cpus }) => String(cpus ?? '') },
      { title: 'threads', role: 'number', cell: ({ threads }) => String(threads ?? '') },
      {
        title: 'memory',
        role: 'number',
        cell: ({ memoryBytes }) => (memoryBytes ? formatValue(memoryBytes, 'bytes') : ''),
      },
      { title: 'file system', role: 'text', cell: ({ fileSystem }) => fileSystem ?? '' },
      { title: 'parameters', role: 'text', cell: ({ params }) => describeParams(params) },
    ]),
    tableOf(factsOf(run), [
      { title: 'environment', role: 'key', cell: ([name]) => name },
      { title: 'value', role: 'text', cell: ([, value]) => value },
    ]),
  );
}

function factsOf(run: Run): [string, string][] {
  const { machine, reservedCpus, components = {}, variants = {} } = run.fingerprint;
  const facts = [
    ['provider', describeProvider(run)],
    ['machine', machine && describeMachine(machine)],
    ['kernel', machine && `${machine.kernel} ${machine.architecture}`],
    ['CPU governor', machine?.governor],
    ['reserved CPUs', reservedCpus],
    ...Object.entries(variants).map(([name, { kubelet }]) => [
      `kubelet of ${name}`,
      kubelet && describeComponent(kubelet),
    ]),
    ...run.variants.flatMap(({ name, addons = {} }) =>
      Object.entries(addons).map(([addon, each]) => [`add-on ${addon} of ${name}`, describeComponent(each)]),
    ),
    ...Object.entries(components).map(([name, component]) => [name, describeComponent(component)]),
    ['started', run.startedAt],
    ['finished', run.finishedAt],
    ['CI build', [run.ci?.job, run.ci?.build].filter(Boolean).join(' ')],
    ['seed', run.seed?.toString()],
    ['nodebench', run.nodebenchVersion],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}
