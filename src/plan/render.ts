import { flatten } from '../analysis/settings.js';
import { plural } from '../analysis/wording.js';
import { cpusWithout, formatCpuList } from '../base/cpuset.js';
import { formatDuration } from '../base/duration.js';
import { describeMachine } from '../base/machine.js';
import { formatCpus, formatMebibytes } from '../base/quantity.js';
import { mustBePinned, type Cell, type PlannedPod } from './cases.js';
import type { Plan } from './plan.js';
import { podStartsOf } from './pod-starts.js';
import type { PlannedVariant } from './variants.js';

export function renderPlan(plan: Plan): string {
  const { job, provider, machine, variants, cells, schedule, trialCount } = plan;
  const settings = variants.map((variant) => settingsOf(variant, plan));
  const keys = [...new Set(settings.flatMap((values) => [...values.keys()]))];
  const differing = keys.filter((key) =>
    settings.some((values) => values.get(key) !== settings[0]?.get(key)),
  );
  const list = (values: Map<string, string> | undefined, shown: string[]): string =>
    shown.map((key) => `${key}: ${values?.get(key) ?? 'default'}`).join(', ');
  const common = list(
    settings[0],
    keys.filter((key) => !differing.includes(key)),
  );
  return [
    `Job ${job.spec.name}, provider ${provider.name}${provider.capabilities.kubernetes ? '' : ' (no Kubernetes)'}`,
    `Node: ${describeMachine(machine)}`,
    `Harness and daemons: on CPU ${formatCpuList(plan.reservedCpus)}`,
    '',
    'Variants (the first is the baseline)',
    ...variants.map(({ name }, index) => `  ${name}: ${list(settings[index], differing) || 'no difference'}`),
    ...(common ? [`  in all: ${common}`] : []),
    '',
    'Trials',
    ...cells.flatMap((cell) => describeCell(cell, variants)),
    '',
    `Rounds: ${schedule.length}. Trials: ${trialCount}. Time: about ${formatDuration(plan.estimatedMs)}.`,
  ].join('\n');
}

function settingsOf(
  { kubelet, kubernetes, kubeletBinary, threads, env, addonSet }: PlannedVariant,
  { provider, variants }: Plan,
): Map<string, string> {
  const runsOwnKubelet = provider.capabilities.kubernetes && provider.capabilities.configuresKubelet;
  const own = { kubernetes: runsOwnKubelet ? (kubeletBinary ?? kubernetes) : undefined, threads, env };
  const addons = variants
    .flatMap((variant) => variant.addonSet?.addons ?? [])
    .map(
      ({ name }) =>
        [
          `add-on ${name}`,
          addonSet?.addons.find((addon) => addon.name === name)?.version ?? 'absent',
        ] as const,
    );
  return flatten({
    ...Object.fromEntries(addons),
    ...kubelet,
    ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)),
  });
}

function describeCell({ pod, neighbour, scenario }: Cell, variants: readonly PlannedVariant[]): string[] {
  const { name, source, params } = pod.workload;
  if (source.kind === 'pod-starts') {
    const { pods, batch, background } = podStartsOf(params);
    return [`  ${name}: ${pods} idle pods, ${batch} at a time, beside ${background} others`];
  }
  const beside = neighbour ? `, beside ${neighbour.workload.name} (${describePod(neighbour)})` : '';
  return [
    `  ${name}, ${scenario}: ${describePod(pod)}${beside}`,
    ...variants.map((variant) => `    ${variant.name}: ${expectedPlacement(pod, variant)}`),
  ];
}

function describePod({ qos, millicores, memoryBytes, threads }: PlannedPod): string {
  return `${qos}, cpu ${formatCpus(millicores)}, memory ${formatMebibytes(memoryBytes)}, threads ${threads}`;
}

function expectedPlacement(pod: PlannedPod, variant: PlannedVariant): string {
  if (!mustBePinned(pod, variant)) return `must share CPUs ${formatCpuList(variant.sharedPool)}`;
  return `must have ${plural(pod.millicores / 1000, 'exclusive CPU')}, chosen from CPU ${formatCpuList(cpusWithout(variant.sharedPool, variant.reservation.cpus))}`;
}
