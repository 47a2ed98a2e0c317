import { countDistinct } from '../base/machine.js';
import { minorOf } from '../experiment/versions.js';
import { entryOf, hasCpuOption, keysOf } from '../job/kubelet-settings.js';
import { isGateOn, knownMinor } from './gates.js';
import type { NodeSketch, Objection } from './objection.js';

// The rules of policy_options.go in pkg/kubelet/cm/cpumanager and pkg/kubelet/cm/topologymanager.

/** The minor version in which an option reached each stage. */
interface Stages {
  alpha?: number;
  beta?: number;
  stable?: number;
}

const MANAGERS: { field: string; gatePrefix: string; options: Record<string, Stages> }[] = [
  {
    field: 'cpuManagerPolicyOptions',
    gatePrefix: 'CPUManagerPolicy',
    options: {
      'full-pcpus-only': { beta: 23, stable: 33 },
      'distribute-cpus-across-numa': { alpha: 23, beta: 33 },
      'align-by-socket': { alpha: 25 },
      'distribute-cpus-across-cores': { alpha: 31 },
      'strict-cpu-reservation': { alpha: 32, beta: 33 },
      'prefer-align-cpus-by-uncorecache': { alpha: 32, beta: 34 },
    },
  },
  {
    field: 'topologyManagerPolicyOptions',
    gatePrefix: 'TopologyManagerPolicy',
    options: {
      'prefer-closest-numa-nodes': { beta: 28, stable: 32 },
      'max-allowable-numa-nodes': { beta: 31 },
    },
  },
];

// A later release may lift these.
const LAST_MINOR_OF_CONFLICTS = 37;
const CONFLICTING_OPTIONS = [
  ['distribute-cpus-across-cores', 'full-pcpus-only'],
  ['distribute-cpus-across-cores', 'distribute-cpus-across-numa'],
  ['distribute-cpus-across-cores', 'prefer-align-cpus-by-uncorecache'],
  ['distribute-cpus-across-numa', 'prefer-align-cpus-by-uncorecache'],
];
const MAX_NUMA_NODES = 8;

/** Options with which the kubelet would not start. */
export function rejectedOptions(node: NodeSketch): Objection[] {
  if (!node.release || minorOf(node.release) > LAST_MINOR_OF_CONFLICTS) return [];
  return [...conflicts(node), ...unavailable(node), ...numaLimit(node)];
}

export function alignsTopology({ config }: Pick<NodeSketch, 'config'>): boolean {
  return (config.topologyManagerPolicy ?? 'none') !== 'none';
}

function conflicts({ config, machine }: NodeSketch): Objection[] {
  const setting = 'cpuManagerPolicyOptions';
  const apart = 'Give each its own variant.';
  const [first] = keysOf(config, setting);
  if (first && config.cpuManagerPolicy !== 'static') {
    const hint = 'Set it only beside `cpuManagerPolicy: static`.';
    return [{ setting, reason: `${first} is an option of the static policy`, hint }];
  }
  const pair = CONFLICTING_OPTIONS.find((both) => both.every((option) => hasCpuOption(config, option)));
  if (pair) return [{ setting, reason: `${pair.join(' and ')} exclude each other`, hint: apart }];
  if (!hasCpuOption(config, 'align-by-socket')) return [];
  if (config.topologyManagerPolicy === 'single-numa-node')
    return [{ setting, reason: 'align-by-socket and single-numa-node exclude each other', hint: apart }];
  return countDistinct(machine.cpus, 'socket') > countDistinct(machine.cpus, 'numaNode')
    ? [
        {
          setting,
          reason: 'align-by-socket needs a NUMA node for each socket',
          hint: 'Leave it out on this node.',
        },
      ]
    : [];
}

function unavailable(node: NodeSketch): Objection[] {
  const minor = knownMinor(node);
  if (minor === undefined) return [];
  // Under the policy none, the topology manager does not look at its options.
  const managers = MANAGERS.filter(({ field }) => field.startsWith('cpu') || alignsTopology(node));
  return managers.flatMap(({ field, gatePrefix, options }) =>
    keysOf(node.config, field).flatMap((option): Objection[] => {
      const setting = `${field}.${option}`;
      const { stable = Infinity, beta = stable, alpha = beta } = options[option] ?? {};
      if (minor < alpha) {
        const hint =
          alpha < Infinity ? `It came in 1.${alpha}.` : `Use one of: ${Object.keys(options).join(', ')}.`;
        return [{ setting, reason: `kubelet ${node.release} has no option ${option}`, hint }];
      }
      const stageGates = minor >= stable ? [] : [`${gatePrefix}${minor >= beta ? 'Beta' : 'Alpha'}Options`];
      const closed = [`${gatePrefix}Options`, ...stageGates].find((gate) => isGateOn(node, gate) === false);
      if (!closed) return [];
      const reason = `in kubelet ${node.release}, ${option} needs the feature gate ${closed}`;
      return [{ setting, reason, hint: `Add \`featureGates: { ${closed}: true }\`.` }];
    }),
  );
}

function numaLimit(node: NodeSketch): Objection[] {
  if (knownMinor(node) === undefined || !alignsTopology(node)) return [];
  const [field, option] = ['topologyManagerPolicyOptions', 'max-allowable-numa-nodes'];
  const given = entryOf(node.config, field, option);
  const needed = Math.max(MAX_NUMA_NODES, countDistinct(node.machine.cpus, 'numaNode'));
  if (/^\d+$/.test(given ?? '0') && Number(given ?? MAX_NUMA_NODES) >= needed) return [];
  return [
    {
      setting: given ? `${field}.${option}` : 'topologyManagerPolicy',
      reason: `${option} must be a whole number, and at least ${needed} on this node`,
      hint: `Set it under ${field}.`,
    },
  ];
}
