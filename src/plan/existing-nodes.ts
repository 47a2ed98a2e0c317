import { isDeepStrictEqual } from 'node:util';
import { cpusWithout, formatCpuList } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import { describeMachine } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import { kubeletSettingsOf } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { ExistingNode } from '../experiment/target.js';
import { reservationOf } from './reservation.js';
import { variantOn, type PlannedVariant } from './variants.js';

/** What the plan and the proofs depend on. Each is taken from the node, and checked again in every round. */
const PLANNING_FIELDS = [
  'cpuManagerPolicy',
  'cpuManagerPolicyOptions',
  'cpuManagerReconcilePeriod',
  'cpuCFSQuota',
  'cpuCFSQuotaPeriod',
  'seccompDefault',
  'topologyManagerScope',
  'topologyManagerPolicy',
  'memoryManagerPolicy',
  'reservedSystemCPUs',
  'kubeReserved',
  'systemReserved',
  'evictionHard',
  'maxPods',
];
/** These differ between any two nodes, and say nothing about performance. */
const IDENTITY_FIELDS = [
  'address',
  'providerID',
  'podCIDR',
  'tlsCertFile',
  'tlsPrivateKeyFile',
  'registerWithTaints',
];

/** Variants as their nodes really are, whatever the job leaves unsaid. */
export function planOnNodes(job: Job, nodes: readonly ExistingNode[]): PlannedVariant[] {
  return nodes.map((node, index): PlannedVariant => {
    const real = Object.entries(node.kubeletConfig).filter(([field]) => PLANNING_FIELDS.includes(field));
    const kubelet = { ...kubeletSettingsOf(job, index), ...Object.fromEntries(real) };
    const refuse = (_: string, message: string): Error =>
      new NodebenchError('run', `On ${node.name}, ${message}`);
    const { cpus } = reservationOf(kubelet, node.machine, refuse);
    const config = {
      name: node.name,
      kubelet: { version: node.kubeletVersion, config: kubelet, args: [], env: {} },
      runtime: {},
    };
    const variant = variantOn(node.machine, job.spec.variants[index]!, config, {
      cpus,
      allocatableMillicores: node.freeMillicores,
    });
    return { ...variant, sharedPool: node.sharedPool ?? variant.sharedPool, existing: node };
  });
}

/** What else changes between variants that run on existing nodes. */
export function nodeAdvice(variants: readonly PlannedVariant[]): Warning[] {
  const onNodes = variants.flatMap((variant) =>
    variant.existing ? [{ variant, node: variant.existing }] : [],
  );
  const distinct = onNodes.filter(
    ({ node }, index) => onNodes.findIndex((other) => other.node.name === node.name) === index,
  );
  const [baseline, ...others] = distinct;
  if (!baseline) return [];
  return [
    ...others.flatMap(({ node }) => comparisonAdvice(baseline.node, node)),
    ...distinct.flatMap(({ node, variant }) => {
      const whenEmpty = variantOn(variant.machine, variant.spec, variant.node, {
        ...variant,
        cpus: variant.reservedCpus,
      });
      const taken = cpusWithout(whenEmpty.sharedPool, variant.sharedPool);
      const message = `Shared pods on node ${node.name} do not get CPUs ${formatCpuList(taken)}, which other pods may hold. Trials are invalid if that changes during the run.`;
      return taken.length > 0 ? [{ code: 'cpus-taken', message }] : [];
    }),
  ];
}

function comparisonAdvice(baseline: ExistingNode, node: ExistingNode): Warning[] {
  const [before, after] = [baseline, node].map(
    ({ machine, kubeletVersion }) =>
      `${describeMachine(machine)}, kernel ${machine.kernel}, kubelet ${kubeletVersion}`,
  );
  const detail =
    before === after
      ? 'Machines of one type still differ, and no number of rounds averages that out.'
      : `${baseline.name}: ${before}. ${node.name}: ${after}.`;
  const warnings = [
    {
      code: 'different-nodes',
      message: `Variants run on different nodes, ${baseline.name} and ${node.name}, so a change may come from the hardware. ${detail}`,
    },
  ];
  const fields = Object.keys({ ...baseline.kubeletConfig, ...node.kubeletConfig }).filter(
    (field) =>
      !IDENTITY_FIELDS.includes(field) &&
      !isDeepStrictEqual(baseline.kubeletConfig[field], node.kubeletConfig[field]),
  );
  if (fields.length > 1) {
    const message = `The kubelets of ${baseline.name} and ${node.name} differ in more than one setting: ${fields.join(', ')}.`;
    warnings.push({ code: 'node-settings-differ', message });
  }
  return warnings;
}
