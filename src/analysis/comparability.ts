import { shortDigest } from '../base/digest.js';
import { groupBy } from '../base/group-by.js';
import { countDistinct, type Machine } from '../base/machine.js';
import { hideSecrets } from '../base/secrets.js';
import type { Run, WorkloadInfo } from '../result/format.js';
import { lacksKubernetes, withCaveat } from '../result/no-kubernetes.js';
import { distinct } from './grouping.js';
import { caseChanges, describeComponent, describeParams, nodeDifferences } from './settings.js';
import { caseName, formatValue, plural } from './wording.js';

// Firmware and the kernel keep a little memory, and not the same amount on every boot.
const MEMORY_TOLERANCE = 0.05;

export interface Difference {
  kind: 'hardware' | 'provider' | 'workload' | 'software' | 'configuration';
  /** What differs, such as `CPU model` or `npb-cg threads`. */
  subject: string;
  before: string;
  after: string;
  /** The numbers do not measure the same thing: other hardware, cgroups or work, or Kubernetes on one side only. */
  blocking: boolean;
  /** Set when it concerns only this workload, or only this variant. */
  workload?: string;
  variant?: string;
}

type Facts = Record<string, string | number | undefined>;
type Scope = Omit<Difference, 'subject' | 'before' | 'after'>;

/** What differs between two runs. A fact that only one of them recorded is unknown, not different. */
export function runDifferences(before: Run, after: Run): Difference[] {
  const differing = (factsOf: (run: Run) => Facts, scope: Scope): Difference[] =>
    differingFacts(factsOf(before), factsOf(after), scope);
  const oneLacksKubernetes = [before, after].some(lacksKubernetes);
  return [
    ...differing(({ fingerprint }) => hardwareFacts(fingerprint.machine), {
      kind: 'hardware',
      blocking: true,
    }),
    ...memoryDifference(before.fingerprint.machine, after.fingerprint.machine),
    ...differing((run) => ({ provider: describeProvider(run) }), {
      kind: 'provider',
      blocking: oneLacksKubernetes,
    }),
    ...workloadDifferences(before, after),
    ...podDifferences(before, after),
    ...differing(({ fingerprint }) => ({ 'cgroup version': fingerprint.machine?.cgroupVersion }), {
      kind: 'software',
      blocking: true,
    }),
    ...differing(softwareFacts, { kind: 'software', blocking: false }),
    ...differing(tuningFacts, { kind: 'configuration', blocking: false }),
    ...variantDifferences(before, after),
  ];
}

export function describeDifference({ subject, before, after }: Difference): string {
  return `${subject}: ${before} → ${after}`;
}

export function describeProvider(run: Run): string {
  return withCaveat(run.provider, lacksKubernetes(run));
}

function differingFacts(before: Facts, after: Facts, scope: Scope): Difference[] {
  return Object.entries(before).flatMap(([subject, was]) => {
    const is = Object.hasOwn(after, subject) ? after[subject] : undefined;
    if (was === undefined || is === undefined || was === is) return [];
    return { ...scope, subject, before: String(was), after: String(is) };
  });
}

function hardwareFacts(machine: Machine | undefined): Facts {
  if (!machine) return {};
  const { architecture, cpuModel, cpus } = machine;
  const topology = [
    plural(cpus.length, 'CPU'),
    plural(countDistinct(cpus, 'core'), 'core'),
    plural(countDistinct(cpus, 'socket'), 'socket'),
    plural(countDistinct(cpus, 'numaNode'), 'NUMA node'),
  ];
  return { architecture, 'CPU model': cpuModel, topology: topology.join(', ') };
}

function memoryDifference(before: Machine | undefined, after: Machine | undefined): Difference[] {
  if (!before || !after || Math.abs(after.memoryBytes / before.memoryBytes - 1) <= MEMORY_TOLERANCE)
    return [];
  const facts = ({ memoryBytes }: Machine): Facts => ({ memory: formatValue(memoryBytes, 'bytes') });
  return differingFacts(facts(before), facts(after), { kind: 'hardware', blocking: true });
}

function softwareFacts({ fingerprint: { machine, components = {} }, nodebenchVersion }: Run): Facts {
  return {
    kernel: machine?.kernel,
    ...Object.fromEntries(Object.entries(components).map(([name, each]) => [name, describeComponent(each)])),
    nodebench: nodebenchVersion,
  };
}

function tuningFacts({ fingerprint: { machine, reservedCpus } }: Run): Facts {
  return {
    'reserved CPUs': reservedCpus,
    'CPU governor': machine?.governor,
    'isolated CPUs': machine?.isolatedCpus === '' ? 'none' : machine?.isolatedCpus,
    swap: machine?.swapBytes === undefined ? undefined : formatValue(machine.swapBytes, 'bytes'),
  };
}

/** Sliced work shares its caches with the other variant's, so its times need not match those of whole trials. */
function turnFacts({ experiment }: Run, workload: string): Facts {
  return Object.fromEntries(
    (experiment?.cases ?? [])
      .filter((each) => each.workload === workload)
      .map((each) => [`${caseName(each)} turns`, each.interleave === 'slices' ? 'slices' : 'whole trials']),
  );
}

function workloadDifferences(before: Run, after: Run): Difference[] {
  const [earlier, later] = [before, after].map(
    (run) => new Map(run.workloads.map((each) => [each.name, withTrueThreads(each, run)])),
  );
  // Where both stored their pods, those say it for each variant.
  const factsOf = (info: WorkloadInfo): Facts =>
    workFacts(
      before.experiment && after.experiment
        ? { ...info, cpus: undefined, memoryBytes: undefined, threads: undefined }
        : info,
    );
  return distinct([...earlier!.keys(), ...later!.keys()]).flatMap((workload) => {
    const [was, is] = [earlier!.get(workload), later!.get(workload)];
    const scenarios = (info: WorkloadInfo | undefined): Facts => ({
      [`${workload} scenarios`]: info?.scenarios.toSorted().join(', ') ?? 'not run',
    });
    return [
      ...(was && is
        ? differingFacts(factsOf(was), factsOf(is), { kind: 'workload', blocking: true, workload })
        : []),
      ...differingFacts(scenarios(was), scenarios(is), { kind: 'workload', blocking: false, workload }),
      ...differingFacts(turnFacts(before, workload), turnFacts(after, workload), {
        kind: 'configuration',
        blocking: false,
        workload,
      }),
    ];
  });
}

/** A run without an experiment stored the workload's thread count even where a variant replaced it. */
function withTrueThreads(info: WorkloadInfo, { experiment, job }: Run): WorkloadInfo {
  const variants = (job?.variants ?? []) as { threads?: unknown }[];
  return experiment || variants.every(({ threads }) => !threads) ? info : { ...info, threads: undefined };
}

/** The pods are the work, so a change in any of them, a neighbour's too, makes the numbers mean something else. */
function podDifferences(before: Run, after: Run): Difference[] {
  const variants = sharedVariants(before, after);
  const changes = variants.flatMap((variant) => {
    const planned = [...caseChanges({ run: before, variant }, { run: after, variant })].flatMap(
      ([{ workload }, found]) => found.map((change) => ({ ...change, workload, variant })),
    );
    const [was, is] = [before, after].map(
      ({ fingerprint }) => fingerprint.variants?.[variant]?.threads ?? {},
    );
    const reported = Object.entries(was!)
      .filter(([workload, count]) => (is![workload] ?? count) !== count)
      .map(([workload, count]) => ({
        workload,
        variant,
        key: 'threads used',
        before: count,
        after: is![workload]!,
      }));
    return [...planned, ...reported];
  });
  const alike = groupBy(changes, (change) => JSON.stringify({ ...change, variant: '' }));
  return [...alike.values()].flatMap((same) => {
    const { workload, key, before: was, after: is } = same[0]!;
    const affected = distinct(same.map(({ variant }) => variant));
    return (affected.length === variants.length ? [undefined] : affected).map((variant): Difference => ({
      kind: 'workload',
      subject: `${workload} ${key}${variant ? ` under ${variant}` : ''}`,
      before: was,
      after: is,
      // A Secret is mostly a login, which is replaced from time to time.
      blocking: !key.startsWith('Secret '),
      workload,
      ...(variant && { variant }),
    }));
  });
}

function sharedVariants(before: Run, after: Run): string[] {
  return before.variants
    .map(({ name }) => name)
    .filter((name) => after.variants.some((other) => other.name === name));
}

function workFacts({
  name,
  digest,
  params,
  fileSystem,
  cpus,
  memoryBytes,
  threads,
  metrics,
}: WorkloadInfo): Facts {
  const facts: [string, Facts[string]][] = [
    ['digest', digest && shortDigest(digest)],
    ['params', params && (describeParams(hideSecrets(params)) || 'none')],
    ['file system', fileSystem?.split(' ')[0]],
    ['CPUs', cpus],
    ['memory bytes', memoryBytes],
    ['threads', threads],
    ...Object.entries(metrics).map(([metric, { unit, better }]): [string, string] => [
      metric,
      `${unit} (${better} is better)`,
    ]),
  ];
  return Object.fromEntries(facts.map(([subject, value]) => [`${name} ${subject}`, value]));
}

function variantDifferences(before: Run, after: Run): Difference[] {
  return sharedVariants(before, after).flatMap((variant) => {
    const kubelet = ({ fingerprint }: Run): Facts => {
      const component = fingerprint.variants?.[variant]?.kubelet;
      return { [`${variant} kubelet`]: component && describeComponent(component) };
    };
    const settings = nodeDifferences({ run: before, variant }, { run: after, variant }).map(
      (setting): Difference => ({
        kind: 'configuration',
        subject: `${variant} ${setting.key}`,
        before: setting.before,
        after: setting.after,
        blocking: false,
        variant,
      }),
    );
    const scope: Scope = { kind: 'software', blocking: false, variant };
    return [...differingFacts(kubelet(before), kubelet(after), scope), ...settings];
  });
}
