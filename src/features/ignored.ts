import { entryOf, keysOf } from '../job/kubelet-settings.js';
import { isZero } from '../job/kubelet-zeros.js';
import { isGateOn, knownMinor, unreadGates } from './gates.js';
import type { NodeSketch, Objection } from './objection.js';
import { alignsTopology } from './policy-options.js';
import { amountAt } from './startup.js';

type Rule = [applies: unknown, setting: string, reason: string, hint: string];

/** Settings that a released kubelet accepts and reports, and then does not use. */
export function ignoredSettings(node: NodeSketch): Objection[] {
  if (knownMinor(node) === undefined) return [];
  const { config } = node;
  const options = 'topologyManagerPolicyOptions';
  const withoutPolicy = (setting: string, isSet: boolean): Rule => [
    isSet && !alignsTopology(node),
    setting,
    'the topology manager policy is none',
    'Set it only beside a `topologyManagerPolicy`.',
  ];
  const withoutGate = (setting: string, isSet: boolean, gate: string): Rule => [
    isSet && isGateOn(node, gate) === false,
    setting,
    `the feature gate ${gate} is off`,
    `Add \`featureGates: { ${gate}: true }\`.`,
  ];
  const rules: Rule[] = [
    ...keysOf(config, options).map((option) =>
      withoutPolicy(`${options}.${option}`, entryOf(config, options, option) !== 'false'),
    ),
    withoutPolicy('topologyManagerScope', config.topologyManagerScope === 'pod'),
    [
      config.topologyManagerPolicy === 'single-numa-node' &&
        entryOf(config, options, 'prefer-closest-numa-nodes') === 'true',
      `${options}.prefer-closest-numa-nodes`,
      'single-numa-node never chooses among sets of NUMA nodes',
      'Use it with best-effort or restricted.',
    ],
    [
      !isZero(config.reservedMemory) && config.memoryManagerPolicy !== 'Static',
      'reservedMemory',
      'the memory manager policy is None',
      'Set it only beside `memoryManagerPolicy: Static`.',
    ],
    [
      config.cpuCFSQuota === false && (amountAt(node, 'cpuCFSQuotaPeriod') ?? 100) !== 100,
      'cpuCFSQuotaPeriod',
      'cpuCFSQuota is off',
      'Set it only where there is a quota.',
    ],
    withoutGate('memoryManagerPolicy', config.memoryManagerPolicy === 'Static', 'MemoryManager'),
    withoutGate('memoryThrottlingFactor', (config.memoryThrottlingFactor ?? 0.9) !== 0.9, 'MemoryQoS'),
    withoutGate('qosReserved', !isZero(config.qosReserved), 'QOSReserved'),
  ];
  const unused = rules.flatMap(([applies, setting, reason, hint]) =>
    applies ? [{ setting, reason, hint }] : [],
  );
  return [...unreadGates(node), ...unused];
}
