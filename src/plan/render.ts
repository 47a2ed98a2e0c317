import { plural } from '../analysis/wording.js';
import { cpusWithout, formatCpuList } from '../base/cpuset.js';
import { formatDuration } from '../base/duration.js';
import { describeMachine } from '../base/machine.js';
import { formatCpus, formatMebibytes } from '../base/quantity.js';
import { flatten } from '../base/record.js';
import { hideSecrets } from '../base/secrets.js';
import type { Case, ExpectedPlacement, PodPlan, Variant } from '../experiment/experiment.js';
import { drivesKubelet } from '../experiment/drivers.js';
import { caseFacts, nodeFacts, type Facts } from '../experiment/facts.js';
import { qosClassOf } from '../experiment/pinning.js';
import { podRequestOf } from '../experiment/pod-resources.js';
import { storedForm, type StoredExperiment } from '../experiment/stored.js';
import { plannerOf } from './drivers/drivers.js';
import { EXPERIMENTAL_PROVIDERS } from '../job/targets/experimental.js';
import { guessSentence } from './estimate.js';
import type { Plan } from './plan.js';

const MOST_DEFAULTS = 4;

export function renderPlan(plan: Plan): string {
  const { job, provider, machine, experiment, expectedRounds, trialCount } = plan;
  const { variants, cases } = experiment;
  const shown = hideSecrets(storedForm(experiment));
  const nodes = variants.map(({ name }) => nodeSettings(shown, name, plan));
  const pods = shown.cases.map((each) => variants.map(({ name }) => caseFacts(shown, each, name)));
  const differences = variants.map((_, index) => {
    const listed = [nodes, ...pods].flatMap((facts) => list(facts[index]!, differingKeys(facts)));
    return [...new Set(listed)].join(', ') || 'no difference';
  });
  const common = list(
    nodes[0]!,
    [...nodes[0]!.keys()].filter((key) => !differingKeys(nodes).includes(key)),
  );
  return [
    `Job ${job.spec.name}, provider ${provider.name}${EXPERIMENTAL_PROVIDERS.includes(provider.name) ? ' (experimental)' : ''}${provider.capabilities.kubernetes ? '' : ' (no Kubernetes)'}`,
    `Node: ${describeMachine(machine)}`,
    `Harness and daemons: on CPU ${formatCpuList(experiment.reservedCpus)}`,
    '',
    'Variants (the first is the baseline)',
    ...variants.map(({ name }, index) => `  ${name}: ${differences[index]}`),
    ...(common.length > 0 ? [`  in all: ${common.join(', ')}`] : []),
    '',
    'Trials',
    ...cases.flatMap((each, index) => [
      ...describeCase(each, variants),
      ...(variants.length > 1 ? [describeTurns(each, plan.turnReasons[index])] : []),
    ]),
    '',
    plan.budget
      ? `Budget: ${job.spec.budget}, or about ${plural(expectedRounds, 'round')}. What is settled after round ${plan.budget.looks.join(', ')} stops there.`
      : `Rounds: ${expectedRounds}. Trials: ${trialCount}. Time: about ${formatDuration(plan.estimatedMs)}.`,
    guessSentence(experiment, plan.loaded),
  ]
    .join('\n')
    .trimEnd();
}

function nodeSettings(shown: StoredExperiment, variant: string, { provider: { capabilities } }: Plan): Facts {
  const { kubelet } = shown.variants.find(({ name }) => name === variant)!.node as unknown as Variant['node'];
  const runsOwnKubelet = capabilities.kubernetes && capabilities.configuresKubelet;
  const kubernetes = runsOwnKubelet ? (kubelet.binary ?? kubelet.version) : undefined;
  return new Map([...nodeFacts(shown, variant), ...flatten({ ...kubelet.config, kubernetes })]);
}

function differingKeys(facts: readonly Facts[]): string[] {
  const keys = new Set(facts.flatMap((values) => [...values.keys()]));
  return [...keys].filter((key) => facts.some((values) => values.get(key) !== facts[0]!.get(key)));
}

function list(facts: Facts, keys: readonly string[]): string[] {
  const absent = (key: string): string =>
    /^(add-on|resources\.|pod\.|env\.)/.test(key) ? 'absent' : 'default';
  const defaults = keys.filter((key) => !facts.has(key) && absent(key) === 'default');
  // Another variant may bring a whole file.
  const counted = defaults.length > MOST_DEFAULTS ? defaults : [];
  return [
    ...keys.filter((key) => !counted.includes(key)).map((key) => `${key}: ${facts.get(key) ?? absent(key)}`),
    ...(counted.length > 0 ? [`${counted.length} settings at their defaults`] : []),
  ];
}

function describeCase({ workload, scenario, driver, plans }: Case, variants: readonly Variant[]): string[] {
  if (drivesKubelet(driver)) return [`  ${workload}: ${plannerOf(driver).describe(driver)}`];
  const podsIn = ({ name }: Variant): string =>
    plans[name]!.pods.map((pod) =>
      pod.role === 'measured'
        ? describePod(pod)
        : `${pod.role === 'load' ? 'under' : 'beside'} ${pod.name} (${describePod(pod)})`,
    ).join(', ');
  const isAlike = new Set(variants.map(podsIn)).size === 1;
  return [
    `  ${workload}, ${scenario}:${isAlike ? ` ${podsIn(variants[0]!)}` : ''}`,
    ...variants.flatMap((variant) => {
      const { probed, program } = plans[variant.name]!.pods[0]!;
      const others = Object.entries(probed).filter(([container]) => container !== program!.container);
      return [
        `    ${variant.name}: ${isAlike ? '' : `${podsIn(variant)}; `}${describePlacement(probed[program!.container]!, variant)}`,
        ...others.map(
          ([container, expected]) => `      container ${container} ${describePlacement(expected, variant)}`,
        ),
      ];
    }),
  ];
}

function describeTurns({ interleave }: Case, reason: string | undefined): string {
  return `    takes turns by ${interleave}${reason ? `: ${reason}` : ''}`;
}

function describePod({ spec, program }: PodPlan): string {
  const size = `cpu ${formatCpus(podRequestOf(spec, 'cpu'))}, memory ${formatMebibytes(podRequestOf(spec, 'memory'))}`;
  return `${qosClassOf(spec)}, ${size}${program?.threads ? `, threads ${program.threads}` : ''}`;
}

function describePlacement(expected: ExpectedPlacement, { sharedPool, reservedCpus }: Variant): string {
  const { exclusiveCpus, wholeCores, numaNodes, memoryNodes, quota, seccomp } = expected;
  const parts = [
    exclusiveCpus === 0
      ? `must share CPUs ${formatCpuList(sharedPool)}`
      : `must have ${plural(exclusiveCpus, 'exclusive CPU')}, chosen from CPU ${formatCpuList(cpusWithout(sharedPool, reservedCpus))}`,
    wholeCores && 'in whole cores',
    numaNodes && `on ${plural(numaNodes, 'NUMA node')}`,
    memoryNodes && `with memory from ${plural(memoryNodes, 'NUMA node')}`,
    quota === null
      ? 'with no quota'
      : quota && `with a quota of ${quota.cpus * quota.periodMs}ms in ${quota.periodMs}ms`,
    seccomp && 'under seccomp',
  ];
  return parts.filter(Boolean).join(', ');
}
